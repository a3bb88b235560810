// Spreads a drop in a View of its own, and one in a rod. Then runs any case file that it is given.

#include <iostream>
#include <nijimi/nijimi.hpp>

int main(int count, char** arguments) try {
  const Kokkos::ScopeGuard kokkos(count, arguments);

  const Kokkos::View<double**, nijimi::Backend> u("u", 94, 94);
  Kokkos::deep_copy(Kokkos::subview(u, 46, 46), 1.0);
  nijimi::diffuse(u, 0.1, 60, nijimi::Edges::zero);
  double centre = 0;
  Kokkos::deep_copy(centre, Kokkos::subview(u, 46, 46));
  std::cout << "CENTRE=" << centre << "\n";

  auto rod = nijimi::Simulation::from_text(R"(
    grid = { cells = [4], size = [1] }
    material = [{ conductivity = 1 }]
    time.end = 10)");
  rod.write("u", std::vector<double>{0, 1, 0, 0});
  rod.advance(10);
  std::cout << "ROD=" << rod.read("u")[0] << "\n";

  if (count < 2) return 0;
  for (const auto& [name, value] : nijimi::run_case(arguments[1]))
    std::cout << name << "=" << value << "\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
