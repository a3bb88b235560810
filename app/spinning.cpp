// By default, an idle OpenMP thread spins for milliseconds. Where cores are shared, it then keeps
// from them the very thread that it waits for.

#include <cstdlib>

namespace {

// GCC's OpenMP reads its settings before main. It is linked statically, so that this comes first.
[[gnu::constructor(101)]] void bound_spinning() {
  if (std::getenv("OMP_WAIT_POLICY") != nullptr) return;
  setenv("GOMP_SPINCOUNT", "2000", 0);
  setenv("KMP_BLOCKTIME", "0", 0);
}

}  // namespace
