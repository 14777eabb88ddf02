#include "reducer/job/job_writer.h"

#include "reducer/job/history.h"
#include "reducer/job/tally_report.h"

namespace cushrink {

void JobWriter::set_reproducer(const Reproducer& reproducer) {
  Report& report = job_.report;
  report.reproducer = reproducer.source;
  report.twin = reproducer.twin;
  report.files = reproducer.files;
  report.after = measure(reproducer.source.text());
  write_reproducer_files(report, folder_.path());
}

void JobWriter::add_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    progress_.note(note);
    job_.report.notes.push_back(note);
  }
}

void JobWriter::save(const SearchState& state, const std::vector<AcceptedStep>& steps) {
  JobRecord job = job_;
  job.progress = progress_.progress();
  job.report.seconds = job.progress.seconds;
  report_tally(job.report, state.tally);
  if (!steps.empty()) {
    report_step(job.report, job.progress.seconds, steps.back().tokens);
    job.history_bytes = extend_history(folder_.path() / JobFolder::history_name, job.history_bytes,
                                       describe_steps(last_in_history_, steps, "candidate"));
  }
  save_checkpoint(folder_.path(), job, state);
  job_ = std::move(job);
  if (!steps.empty()) last_in_history_ = steps.back().source;
}

void JobWriter::conclude(const SearchState& state) {
  write_reports(job_.report, folder_.path());
  if (!job_.report.finished) return;
  // Only now, so that a job that is killed before this point writes its reports again.
  job_.progress.stage = JobRecord::finished;
  save_checkpoint(folder_.path(), job_, state);
}

}  // namespace cushrink
