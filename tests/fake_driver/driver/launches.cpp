// Kernels, their launches and their occupancy.

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>

#include "model.hpp"

namespace fake {
namespace {

constexpr int usual_shared_bytes = 48 * 1024;
constexpr int most_shared_bytes = 227 * 1024;
constexpr int most_block_threads = 1024;
constexpr unsigned portable_cluster_blocks = 8;
constexpr unsigned most_cluster_blocks = 16;

struct Function {
  Id module = 0;
  kp::Symbol symbol;
  int dynamic_shared_bytes = 0;
  int cluster_dims = state().cluster_dims;
  bool allows_large_clusters = false;

  unsigned largest_cluster() const {
    return allows_large_clusters ? most_cluster_blocks : portable_cluster_blocks;
  }

  int static_shared_bytes() const {
    return static_cast<int>(symbol.resources.shared_bytes.value_or(0));
  }
};

struct Shape {
  unsigned x, y, z;

  unsigned volume() const { return x * y * z; }
  std::string text() const { return formatted("{},{},{}", x, y, z); }
};

struct Attribute {
  enum { cooperative = 2, cluster = 4, programmatic = 6, carveout = 14 } id;
  alignas(8) Shape value;
  char rest_of_union[52];
};

struct Config {
  Shape grid;
  Shape block;
  unsigned shared_bytes;
  Id stream;
  const Attribute* attributes;
  unsigned attribute_count;

  std::optional<Shape> find(int id) const {
    for (const Attribute& attribute : std::span(attributes, attribute_count)) {
      if (attribute.id == id) {
        return attribute.value;
      }
    }
    return std::nullopt;
  }
};

std::map<Id, Function>& functions() {
  static auto& all = *new std::map<Id, Function>;
  return all;
}

/// As a GPU does, it has one error for all that is wrong with a cluster.
void check_cluster(const Function& function, Shape grid, std::optional<Shape> given) {
  if (!given && function.cluster_dims == 0) {
    return;
  }
  const Shape cluster = given.value_or(Shape{static_cast<unsigned>(function.cluster_dims), 1, 1});
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0 ||
      cluster.volume() > function.largest_cluster()) {
    throw invalid_cluster_size;
  }
}

int resident_blocks(const Function& function, int threads, std::size_t dynamic_bytes) {
  if (dynamic_bytes > static_cast<std::size_t>(function.dynamic_shared_bytes)) {
    return 0;
  }
  const int bytes = function.static_shared_bytes() + static_cast<int>(dynamic_bytes);
  return std::min(most_resident_threads / threads, most_shared_bytes / std::max(bytes, 1));
}

/// Any word of an argument that points into an allocation is taken for a use of it.
void add_uses(std::span<const unsigned char> argument, Ids& uses) {
  for (std::size_t offset = 0; offset + sizeof(Id) <= argument.size(); offset += sizeof(Id)) {
    Id word = 0;
    std::memcpy(&word, argument.data() + offset, sizeof word);
    if (const Id allocation = allocation_at(word)) {
      uses.insert(allocation);
    }
  }
}

void launch(Id handle, Shape grid, Shape block, unsigned shared_bytes, Id stream_handle,
            void** values, bool is_cooperative, std::optional<Shape> cluster = {}) {
  const Function& function = look_up(functions(), handle, "function");
  const Module& module = current_module(function.module);
  Stream& stream = use_stream(stream_handle);
  if (stream.context != module.context) {
    misuse(invalid_handle, "the stream is not the current context's");
  }
  if (std::min({grid.x, grid.y, grid.z, block.x, block.y, block.z}) == 0 ||
      block.x * block.y * block.z > most_block_threads) {
    misuse(invalid_value, "the grid or the block is impossible");
  }
  if (shared_bytes > static_cast<unsigned>(function.dynamic_shared_bytes)) {
    misuse(invalid_value, "so much shared memory has not been asked for");
  }
  check_cluster(function, grid, cluster);

  Ids uses = {function.module};
  std::vector<std::string> arguments;
  for (const kp::Parameter& parameter : function.symbol.parameters.value()) {
    const std::span bytes(static_cast<const unsigned char*>(*values++), parameter.size);
    add_uses(bytes, uses);
    std::string& digits = arguments.emplace_back();
    for (const unsigned char byte : bytes) {
      digits += formatted("{:02x}", byte);
    }
  }
  enqueue(stream, uses);

  state().last_arguments = kp::join(arguments, " ");
  state().last_launch =
      formatted("{} for {} on GPU {}, grid {}, block {}, {} shared bytes{}", function.symbol.name,
                module.table.target.name(), current_gpu(), grid.text(), block.text(), shared_bytes,
                is_cooperative ? " together" : "");
  trace(formatted("launch on {}", stream.name));
}

}  // namespace

extern "C" {

int cuModuleGetFunction(Id* handle, Id module, const char* name) {
  return call(__func__, [&] {
    const std::vector<kp::Symbol>& symbols = current_module(module).table.symbols;
    const auto symbol = std::ranges::find(symbols, name, &kp::Symbol::name);
    if (symbol == symbols.end() || symbol->kind != kp::Symbol::Kind::kernel) {
      throw not_found;
    }

    Function function{module, *symbol};
    function.dynamic_shared_bytes = usual_shared_bytes - function.static_shared_bytes();
    *handle = new_id();
    functions()[*handle] = function;
  });
}

int cuFuncGetAttribute(int* value, int attribute, Id handle) {
  enum {
    block_threads = 0,
    static_shared_bytes = 1,
    architecture = 5,
    dynamic_shared_bytes = 8,
    needs_cluster = 10,
    cluster_width,
    cluster_height,
    cluster_depth
  };
  return call(__func__, [&] {
    const Function& function = look_up(functions(), handle, "function");
    const int other_extents = function.cluster_dims > 0 ? 1 : 0;
    std::map<Id, int> values = {
        {block_threads, most_block_threads},
        {architecture, state().modules.at(function.module).table.target.architecture()},
        {needs_cluster, function.cluster_dims != 0},
        {cluster_width, std::max(function.cluster_dims, 0)},
        {cluster_height, other_extents},
        {cluster_depth, other_extents},
        {static_shared_bytes, function.static_shared_bytes()},
        {dynamic_shared_bytes, function.dynamic_shared_bytes}};
    *value = look_up(values, attribute, "attribute");
  });
}

int cuFuncSetAttribute(Id handle, int attribute, int value) {
  enum { dynamic_shared_bytes = 8, large_clusters = 14 };
  return call(__func__, [&] {
    Function& function = look_up(functions(), handle, "function");
    if (attribute == large_clusters) {
      function.allows_large_clusters = value != 0;
      trace("allow large clusters");
      return;
    }
    if (attribute != dynamic_shared_bytes ||
        value + function.static_shared_bytes() > most_shared_bytes) {
      misuse(invalid_value, "the attribute cannot have this value");
    }
    function.dynamic_shared_bytes = value;
    trace(formatted("allow {} shared bytes", value));
  });
}

int cuLaunchKernel(Id function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, Id stream,
                   void** values, void** /*extra*/) {
  if (ignores_launches) {
    return success;
  }
  return call(__func__, [&] {
    launch(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream,
           values, /*is_cooperative=*/false);
  });
}

int cuLaunchCooperativeKernel(Id function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                              unsigned block_x, unsigned block_y, unsigned block_z,
                              unsigned shared_bytes, Id stream, void** values) {
  return call(__func__, [&] {
    launch(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream,
           values, /*is_cooperative=*/true);
  });
}

int cuLaunchKernelEx(const Config* config, Id function, void** values, void** /*extra*/) {
  return call(__func__, [&] {
    const std::optional<Shape> cluster = config->find(Attribute::cluster);
    launch(function, config->grid, config->block, config->shared_bytes, config->stream, values,
           config->find(Attribute::cooperative).has_value(), cluster);

    const std::optional<Shape> carveout = config->find(Attribute::carveout);
    state().last_launch += cluster ? ", cluster " + cluster->text() : "";
    state().last_launch += config->find(Attribute::programmatic) ? ", early" : "";
    state().last_launch += carveout ? formatted(", carve-out {}", carveout->x) : "";
  });
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Id function, int threads,
                                                std::size_t shared_bytes) {
  return call(__func__, [&] {
    *blocks = resident_blocks(look_up(functions(), function, "function"), threads, shared_bytes);
  });
}

/// It takes the largest block, whatever the occupancy.
int cuOccupancyMaxPotentialBlockSize(int* grid, int* block, Id handle,
                                     std::size_t (*shared_bytes_of)(int),
                                     std::size_t /*shared_bytes*/, int most_threads) {
  return call(__func__, [&] {
    const Function& function = look_up(functions(), handle, "function");
    *block = most_threads;
    *grid = multiprocessor_count * resident_blocks(function, *block, shared_bytes_of(*block));
  });
}

int cuOccupancyMaxActiveClusters(int* clusters, Id handle, const Config* config) {
  return call(__func__, [&] {
    const Function& function = look_up(functions(), handle, "function");
    const Shape cluster = config->find(Attribute::cluster).value();
    check_cluster(function, config->grid, cluster);
    const int resident =
        resident_blocks(function, static_cast<int>(config->block.volume()), config->shared_bytes);
    *clusters = resident * (multiprocessor_count / static_cast<int>(cluster.volume()));
  });
}

int cuOccupancyMaxPotentialClusterSize(int* blocks, Id function, const Config* /*config*/) {
  return call(__func__, [&] {
    *blocks = static_cast<int>(look_up(functions(), function, "function").largest_cluster());
  });
}

}  // extern "C"
}  // namespace fake
