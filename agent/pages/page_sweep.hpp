#pragma once

#include <vector>

#include "agent/pages/page_store.hpp"
#include "agent/store/store.hpp"

namespace redtag {

// One pass that frees the acked images which no open entry needs. While records are held it frees
// nothing, since any of them may yet be quarantined.
class PageSweep {
 public:
  explicit PageSweep(PageStore pages);

  // Returns false once the pass is over. The store may change between steps.
  bool step(Transaction& store);

 private:
  PageStore pages_;
  std::vector<PageHash> acked_;
  std::vector<bool> needed_;
  Sequence after_{};
};

}  // namespace redtag
