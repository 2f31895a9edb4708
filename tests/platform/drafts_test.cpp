#include "platform/drafts.hpp"

#include <gtest/gtest.h>

#include "tests/support/scratch.hpp"

namespace redtag::testing {
namespace {

TEST(Drafts, OnlyThoseWhoseWriterIsGoneAreRemoved) {
  const Scratch folder;
  const Path other = folder.write("pages/.notes.tmp", "not ours");
  const Path abandoned = new_draft(folder / "pages", 0600, "a page").path;
  ReplacingFile under_way(folder / "pages/page");
  under_way.file().write("image");

  remove_abandoned_drafts_below(folder.path());
  EXPECT_FALSE(exists(abandoned));
  EXPECT_TRUE(exists(other));
  under_way.commit();
  EXPECT_EQ(read_file(folder / "pages/page", 100), "image");
}

}  // namespace
}  // namespace redtag::testing
