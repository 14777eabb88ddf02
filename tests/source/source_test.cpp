#include "source/source.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "source/tokens.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string after(const std::string& text, const std::vector<Edit>& edits) { return Source(text).apply(edits).text(); }

std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> result;
  for (const Token& token : tokenize(text)) result.push_back(token.text);
  return result;
}

Source load(const std::string& bytes) {
  const ScratchFolder folder;
  write_file(folder / "a b.cu", bytes);
  return Source::load(folder / "a b.cu", "a.cu");
}

TEST(Apply, LeavesOutAConflictingEditWhole) {
  EXPECT_EQ(after("a b c", {Edit::replace({0, 3}, "x"), Edit::replace({4, 5}, "y") + Edit::remove({2, 3})}), "x c");
  EXPECT_EQ(after("a b c", {Edit::replace({2, 3}, "x"), Edit::replace({2, 3}, "y")}), "a x c");
  EXPECT_EQ(after("a b c", {Edit::remove({2, 3}), Edit::replace({0, 5}, "y")}), "a  c");
  EXPECT_EQ(after("a b c", {Edit::insert(2, "-"), Edit::replace({0, 5}, "y")}), "a -b c");
}

TEST(Apply, CountsEqualReplacementsOnce) {
  const Edit shared = Edit::insert(0, "int t;");
  EXPECT_EQ(after("a b", {shared + Edit::replace({0, 1}, "x"), shared + Edit::replace({2, 3}, "y")}), "int t;x y");
}

TEST(Apply, LetsRemovalsOverlapAndSwallow) {
  EXPECT_EQ(after("a;b;c;d;", {Edit::remove({0, 4}), Edit::remove({2, 6})}), "d;");
  EXPECT_EQ(after("a;b;c;", {Edit::replace({2, 3}, "x"), Edit::remove({0, 4}), Edit::insert(1, "y")}), "c;");
  EXPECT_EQ(after("a;b;", {Edit::insert(2, "("), Edit::remove({2, 4}), Edit::insert(4, ")")}), "a;()");
}

TEST(Apply, KeepsTheOrderOfInsertions) {
  EXPECT_EQ(after("a", {Edit::replace({0, 1}, "b"), Edit::insert(0, "("), Edit::insert(0, "[")}), "([b");
}

TEST(Apply, SeparatesTokensThatWouldFuse) {
  EXPECT_EQ(after("return(x);", {Edit::replace({6, 9}, Range{7, 8})}), "return x;");
  EXPECT_EQ(after("a-b", {Edit::replace({2, 3}, "-1")}), "a- -1");
  EXPECT_EQ(after("a/(*p)", {Edit::remove({2, 3}) + Edit::remove({5, 6})}), "a/ *p");
  EXPECT_EQ(after("a", {Edit::replace({0, 1}, Snippet("t") + "1")}), "t1");
}

TEST(Apply, RefusesARangePastTheText) { EXPECT_THROW(after("a", {Edit::remove({0, 2})}), std::out_of_range); }

TEST(Origins, FollowCopiedAndReplacedText) {
  const Source result = Source("a;\nb;\nc;\n", "f.cu").apply(Edit::replace({2, 8}, Snippet("x") + Range{7, 8}));
  ASSERT_EQ(result.text(), "a;x;\n");
  EXPECT_THAT(result.origins(result.line_range(1)),
              ElementsAre(Origin{"f.cu", 1}, Origin{"f.cu", 2}, Origin{"f.cu", 3}));
}

TEST(Origins, SurviveJoining) {
  const Source whole = Source::join(std::vector{Source("a\n", "f.cu"), Source("ours\n"), Source("b\nc\n", "g.h")});
  EXPECT_EQ(whole.origin_at(whole.line_range(2).begin), Origin{});
  EXPECT_EQ(whole.origin_at(whole.line_range(4).begin), (Origin{"g.h", 2}));
  EXPECT_EQ(whole.line_at(7), 3);
}

TEST(SourceJson, KeepsBytesThatAreNotUtf8) {
  const Source source("a; // caf\xE9\nb;\n", "r\xE9.cu");
  const auto copy = nlohmann::json::parse(nlohmann::json(source).dump()).get<Source>();
  EXPECT_EQ(copy.text(), source.text());
  EXPECT_EQ(copy.origin_at(12), (Origin{"r\xE9.cu", 2}));
}

TEST(Load, EndsALineAtALoneCarriageReturn) { EXPECT_EQ(load("// a\rint b;\r").text(), "// a\nint b;\n"); }

TEST(Load, ReadsAWindowsFileAsACleanOne) { EXPECT_EQ(load("\xEF\xBB\xBFint a;\r\nint b;").text(), "int a;\nint b;\n"); }

TEST(Load, NamesWhatIsWrong) {
  EXPECT_THAT([] { Source::load("no-such.cu", "a"); }, ThrowsMessage<UsageError>(HasSubstr("no-such.cu")));
  EXPECT_THAT([] { load(std::string("a\0b\0", 4)); }, ThrowsMessage<UsageError>(HasSubstr("UTF-16")));
  EXPECT_THAT([] { load("\n" + std::string(1001, '(')); }, ThrowsMessage<UsageError>(HasSubstr(":2: brackets nest")));
  EXPECT_NO_THROW(load(std::string(1000, '(')));
}

TEST(Load, RefusesAFilePastTheSizeLimit) {
  const ScratchFolder folder;
  write_file(folder / "big.cu", "");
  fs::resize_file(folder / "big.cu", Source::size_limit + 1);
  EXPECT_THAT([&] { Source::load(folder / "big.cu", "a"); }, ThrowsMessage<UsageError>(HasSubstr("64 MiB")));
}

TEST(Tokenize, KnowsLiteralsAndOperators) {
  EXPECT_THAT(
      words(R"(k<<<1'000,.5e-3f>>>(u8"a\"b",'\'')->x;)"),
      ElementsAre("k", "<<<", "1'000", ",", ".5e-3f", ">>>", "(", R"(u8"a\"b")", ",", R"('\'')", ")", "->", "x", ";"));
  EXPECT_THAT(words("R\"x(a\n)\")x\" b"), ElementsAre("R\"x(a\n)\")x\"", "b"));
}

TEST(Tokenize, EndsWhatIsNotClosed) {
  EXPECT_THAT(words("don't\nb /* c"), ElementsAre("don", "'t", "b", "/* c"));
  EXPECT_THAT(words("\"\\"), ElementsAre("\"\\"));
}

TEST(Tokenize, FollowsADirectiveOverASplicedLine) {
  std::vector<bool> in_directive;
  for (const Token& token : tokenize("#if \\\n A\nb # c")) in_directive.push_back(token.in_directive);
  EXPECT_THAT(in_directive, ElementsAre(true, true, true, false, false, false));
}

TEST(Measure, LeavesOutCommentsAndBlankLines) {
  const Size size = measure("// one\nint a; /* two */\n\nint b;\n");
  EXPECT_EQ(size.tokens, 6);
  EXPECT_EQ(size.lines, 2);
  EXPECT_EQ(count_device_tokens("#include <cstdio>\n#define N 1\nint a; // b\nint main() {}"), 7);
}

TEST(TokenHash, IgnoresOnlyWhiteSpaceThatMeansNothing) {
  EXPECT_EQ(token_hash("a + b; // c"), token_hash("a+\nb;"));
  EXPECT_NE(token_hash("a b"), token_hash("ab"));
  EXPECT_NE(token_hash("#define A\nb"), token_hash("#define A b"));
  EXPECT_NE(token_hash("#define A(b)"), token_hash("#define A (b)"));
}

}  // namespace
}  // namespace cushrink
