#include "source/tokens.h"

#include "fuzz.h"
#include "source/file_form.h"

void cushrink::fuzz::read(std::string_view bytes) {
  std::uint32_t done = 0;
  for (const Token& token : tokenize(bytes)) {
    expect(done <= token.range.begin && !token.range.empty());
    expect(token.text == bytes.substr(token.range.begin, token.range.size()));
    done = token.range.end;
  }
  expect(count_device_tokens(bytes) <= measure(bytes).tokens);
  token_hash(bytes);

  const FileForm form(bytes);
  std::string again(form.byte_order_mark);
  for (const FileForm::Line& line : form.lines) again.append(line.text).append(line.end);
  expect(again == bytes);
}
