#include "cli/contents.hpp"

#include <algorithm>

#include "binary/fatbin.hpp"
#include "runtime/pack_state.hpp"

namespace kp::cli {
namespace {

bool is_pack(const fs::path& path) {
  const InputFile file(path);
  return path.extension() == ".kpk" ||
         Archive::has_magic(file.read(0, std::min<std::uint64_t>(file.size(), 8)));
}

}  // namespace

Contents::Contents(const fs::path& file) : file_(file) {
  if (is_pack(file)) {
    pack_ = Pack::open(file);
    return;
  }
  Image image = Image::from_file(file);
  loose_ = image.type == CodeType::fatbin ? split_fatbin(image.code, file.string())
                                          : std::vector{std::move(image)};
}

std::vector<std::string> Contents::module_names() const {
  return pack_ ? pack_->module_names() : std::vector{file_.stem().string()};
}

std::vector<Image> Contents::images(const std::string& module) const {
  if (!pack_) {
    return loose_;
  }
  std::vector<Image> images;
  for (const Target target : pack_->targets(module)) {
    images.push_back(pack_->image(module, target));
  }
  return images;
}

const Pack& Contents::required_pack() const {
  if (!pack_) {
    fail(ErrorKind::invalid_argument, "{} is loose code, and only a pack has variants.",
         file_.string());
  }
  return *pack_;
}

Device Contents::chosen_device(const Arguments& arguments) const {
  if (const auto id = arguments.value("--device")) {
    return as_usage([&] { return Device::parse(*id); });
  }
  if (pack_) {
    return Device::best(*pack_);
  }
  return loose_.front().target.is_gpu() ? Device::cuda() : Device::cpu();
}

std::pair<Module, std::string> Contents::locate_kernel(const std::string& name) const {
  return pack_ ? detail::PackState::of(*pack_).locate_kernel(name)
               : std::pair(Module::from_file(file_), name);
}

}  // namespace kp::cli
