#include "emulator/ptx/listing.h"

#include <gmock/gmock.h>

namespace cushrink::emulator {
namespace {

using ::testing::ElementsAre;

template <typename Part>
std::vector<std::string_view> texts_of(const std::vector<Part>& parts) {
  std::vector<std::string_view> texts;
  texts.reserve(parts.size());
  for (const Part& part : parts) texts.push_back(part.text);
  return texts;
}

TEST(Listing, SplitsAFileIntoStatements) {
  const Listing listing = list_ptx(
      ".version 9.0\r\n.extern .shared .align 16 .b8 tile[];\r\n.extern .func (.param .b32 r) f(.param .b64 a);\r\n"
      ".visible .entry k(.param .u64 p) .maxntid 64, 1, 1 { // .entry no()\r\n"
      ".reg.b32 %r<4>, t; L: @!q ld.shared::cta.v2.u32 {%r1, t}, [tile + -8]; new.thing {a, b}|c; }");
  EXPECT_THAT(texts_of(listing.statements), ElementsAre(".version 9.0", ".extern .shared .align 16 .b8 tile[];"));
  EXPECT_THAT(listing.statements[1].qualifiers, ElementsAre(".extern", ".align 16", ".b8"));
  ASSERT_EQ(listing.functions.size(), 2);
  EXPECT_EQ(listing.functions[0].name, "f");
  EXPECT_TRUE(listing.functions[0].body.empty());

  const ListedFunction& kernel = listing.functions[1];
  EXPECT_TRUE(kernel.is_kernel);
  EXPECT_THAT(texts_of(kernel.attributes), ElementsAre(".maxntid 64, 1, 1"));
  ASSERT_THAT(texts_of(kernel.body),
              ElementsAre("{", ".reg.b32 %r<4>, t;", "L:", "@!q ld.shared::cta.v2.u32 {%r1, t}, [tile + -8];",
                          "new.thing {a, b}|c;", "}"));
  EXPECT_THAT(kernel.body[1].qualifiers, ElementsAre(".b32"));
  EXPECT_EQ(kernel.body[1].operands[0].literal.bits, 4);

  const ListedStatement& load = kernel.body[3];
  EXPECT_EQ(load.name(), "ld");
  EXPECT_TRUE(load.has("shared"));
  EXPECT_FALSE(load.has("share"));
  EXPECT_TRUE(load.guard.negated);
  EXPECT_EQ(load.operands[1].name, "tile");
  EXPECT_EQ(static_cast<int>(load.operands[1].literal.bits), -8);
  EXPECT_THAT(texts_of(kernel.body[4].operands), ElementsAre("a", "b", "c"));
}

TEST(Listing, LeavesOutWhatIsCutShort) {
  const Listing listing = list_ptx(".entry a() { ret; } .entry b() { add.u32 %r1,");
  ASSERT_EQ(listing.functions.size(), 1);
  EXPECT_EQ(listing.instructions().size(), 1);
}

}  // namespace
}  // namespace cushrink::emulator
