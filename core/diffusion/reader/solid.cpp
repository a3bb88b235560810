#include "diffusion/reader/parts.hpp"
#include "formula/reaction.hpp"

namespace nijimi::diffusion {
namespace {

std::vector<TablePoint> read_table(const Entry& entry, const std::string& quantity) {
  std::vector<TablePoint> points;
  for (const Entry& row : entry.list()) {
    const auto pair = row.list();
    if (pair.size() != 2) row.refuse("each row is [u, " + quantity + "]");
    if (!points.empty() && pair[0].number() <= points.back().u)
      row.refuse("u must increase from row to row");
    points.push_back(
        {pair[0].number(), quantity == "capacity" ? pair[1].positive() : pair[1].not_negative()});
  }
  if (points.empty()) entry.refuse("has no rows");
  return points;
}

void read_conductivity(const Entry& entry, ValueReader values, Material& material) {
  if (entry.is_table()) {
    entry.allow_only({"file", "unit", "table"});
    entry.allow_one_of({"file", "table"});
    entry.allow_one_of({"unit", "table"});
  }
  if (entry.is_table() && entry["table"]) {
    material.conductivity_table = read_table(entry["table"], "conductivity");
    material.conductivity.fill(
        std::ranges::max(material.conductivity_table, {}, &TablePoint::value).value);
  } else if (entry.is_table() || entry.is_text()) {
    Value field = values.fixed_value(entry);
    if (field.is_constant() && field.constant < 0) entry.refuse("must be 0 or more");
    field.floor = {0, "is negative"};
    material.conductivity_field = field;
  } else if (entry.is_list()) {
    for (const Entry& part : entry.list()) part.not_negative();
    material.conductivity = values.point(entry);
  } else {
    material.conductivity.fill(entry.not_negative());
  }
}

void read_capacity(const Entry& entry, bool is_needed, Material& material) {
  if (entry.is_table()) {
    entry.allow_only({"table"});
    material.capacity_table = read_table(entry["table"], "capacity");
    material.capacity = std::ranges::min(material.capacity_table, {}, &TablePoint::value).value;
  } else if (entry) {
    material.capacity = entry.positive();
  } else if (is_needed) {
    entry.refuse("is missing; heat in time needs it. It is density times specific heat, in J/m3/K");
  }
}

Melting read_melting(const Entry& entry) {
  entry.allow_only({"from", "to", "latent_heat"});
  const Melting melting{entry["from"].number(), entry["to"].number(),
                        entry["latent_heat"].not_negative()};
  if (melting.to < melting.from) entry["to"].refuse("must not be below from");
  return melting;
}

void read_source_formula(const Entry& entry, const DiffusionCase& problem, Material& material) {
  const auto value_of = [&](const formula::Expression& expression) {
    Value value = formula_value(expression);
    value.origin = entry.origin();
    return value;
  };
  entry.blame([&] {
    const formula::Expression whole = formula::parse(entry.text(), problem.grid.dimensions, true);
    if (formula::has(whole.variables(), formula::time_variable) && !problem.time)
      throw InputError("varies in time, but a case without [time] is steady");
    const std::vector<formula::ReactionTerm> terms = formula::split_reaction(whole);
    material.source = value_of(terms[0].weight);
    for (const auto& [weight, response] : std::span(terms).subspan(1))
      material.reactions.push_back(
          {value_of(weight), std::make_shared<formula::Formula>(response)});
  });
}

}  // namespace

void read_solid(const Entry& entry, ValueReader& values, const DiffusionCase& problem,
                Material& material) {
  const bool is_heat = !problem.temperature_unit.empty();
  read_conductivity(entry["conductivity"], values.in(is_heat ? "W/m/K" : ""), material);
  read_capacity(entry["capacity"], is_heat && problem.time, material);
  if (entry["melting"]) {
    const Melting melting = read_melting(entry["melting"]);
    if (melting.latent_heat > 0) material.melting = melting;
  }

  entry.allow_one_of({"source", "power"});
  if (const Entry power = entry["power"]) {
    material.source = values.in("W").value(power);
    material.is_source_a_power = true;
    if (material.source.varies_in_space)
      power.refuse("is of the whole region, so it cannot vary in space; give source, in W/m3");
  } else if (entry["source"].is_text()) {
    read_source_formula(entry["source"], problem, material);
  } else {
    material.source = values.in("W/m3").value(entry["source"]);
  }
}

}  // namespace nijimi::diffusion
