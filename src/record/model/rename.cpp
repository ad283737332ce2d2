#include "record/model/rename.hpp"

#include <elf.h>

#include <cctype>
#include <vector>

#include "system/bytes.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

/// A string table that only grows, so that offsets which we do not know about stay good.
class GrowingStrings {
 public:
  explicit GrowingStrings(std::string_view bytes) : bytes_(bytes) {}

  std::string at(std::uint32_t offset) const {
    const std::string_view rest = slice(bytes_, offset, bytes_.size() - offset);
    return std::string(rest.substr(0, rest.find('\0')));
  }

  /// Points `offset` at the string's new name, if it has one.
  void rename(std::uint32_t& offset, const Renames& renames) {
    const std::string old_name = at(offset);
    const std::string name = rename_in_text(old_name, renames);
    if (name != old_name) {
      const auto [place, is_new] = added_.try_emplace(name, bytes_.size());
      if (is_new) {
        bytes_.append(name).push_back('\0');
      }
      offset = place->second;
    }
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  std::map<std::string, std::uint32_t> added_;
};

template <class Row>
std::vector<Row> load_table(std::string_view file, std::uint64_t offset, std::uint64_t count) {
  const std::string_view bytes = slice(file, offset, count * sizeof(Row));
  std::vector<Row> rows(count);
  bytes.copy(reinterpret_cast<char*>(rows.data()), bytes.size());
  return rows;
}

template <class Row>
std::string_view table_bytes(const std::vector<Row>& rows) {
  return {reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(Row)};
}

/// Returns where the bytes went.
std::uint64_t append_aligned(std::string& file, std::string_view bytes) {
  file.resize(round_up(file.size(), 8));
  file += bytes;
  return file.size() - bytes.size();
}

}  // namespace

std::string rename_in_text(std::string_view text, const Renames& renames) {
  const auto is_digit = [](char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; };
  // A name sorts after its prefixes, so the longest match at a place is the one that stays.
  std::map<std::size_t, const Renames::value_type*> matches;
  for (const auto& rename : renames) {
    const std::string& name = rename.first;
    if (name.empty()) {
      continue;
    }
    for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
      const std::size_t end = at + name.size();
      if (end == text.size() || !is_digit(name.back()) || !is_digit(text[end])) {
        matches[at] = &rename;
      }
    }
  }

  std::string result;
  std::size_t done = 0;
  for (const auto& [at, rename] : matches) {
    if (at >= done) {
      result.append(text.substr(done, at - done)).append(rename->second);
      done = at + rename->first.size();
    }
  }
  return result.append(text.substr(done));
}

std::string rename_in_place(std::string bytes, const Renames& renames) {
  const std::string original = bytes;
  for (const auto& [old_name, new_name] : renames) {
    if (old_name.empty() || old_name.size() != new_name.size()) {
      fail(ErrorKind::corrupt, "A recording lists a folder of {} bytes, and its request one of {}.",
           old_name.size(), new_name.size());
    }
    for (std::size_t at = 0; (at = original.find(old_name, at)) != original.npos;
         at += old_name.size()) {
      bytes.replace(at, old_name.size(), new_name);
    }
  }
  return bytes;
}

std::string rename_in_cubin(std::string_view cubin, const Renames& renames) {
  auto header = load_record<Elf64_Ehdr>(cubin);
  auto sections = load_table<Elf64_Shdr>(cubin, header.e_shoff, header.e_shnum);
  auto segments = load_table<Elf64_Phdr>(cubin, header.e_phoff, header.e_phnum);

  std::map<std::size_t, GrowingStrings> tables;
  const auto strings = [&](std::size_t index) -> GrowingStrings& {
    if (index >= sections.size() || sections[index].sh_type != SHT_STRTAB) {
      fail(ErrorKind::corrupt, "A recorded cubin has no table for its names.");
    }
    const Elf64_Shdr& section = sections[index];
    return tables.try_emplace(index, slice(cubin, section.sh_offset, section.sh_size))
        .first->second;
  };

  // Names change in place only as offsets. The tables that they point into are written anew.
  std::string file(cubin);
  for (Elf64_Shdr& section : sections) {
    // From sm_100 there is a second symbol table, with a type of NVIDIA's own.
    if (strings(header.e_shstrndx).at(section.sh_name).ends_with(".symtab")) {
      auto symbols =
          load_table<Elf64_Sym>(cubin, section.sh_offset, section.sh_size / sizeof(Elf64_Sym));
      for (Elf64_Sym& symbol : symbols) {
        strings(section.sh_link).rename(symbol.st_name, renames);
      }
      file.replace(section.sh_offset, table_bytes(symbols).size(), table_bytes(symbols));
    }
    strings(header.e_shstrndx).rename(section.sh_name, renames);
  }

  for (const auto& [index, table] : tables) {
    sections[index].sh_offset = append_aligned(file, table.bytes());
    sections[index].sh_size = table.bytes().size();
  }

  // The driver is given no size, so the two tables of headers must still end the file.
  header.e_shoff = append_aligned(file, table_bytes(sections));
  if (!segments.empty()) {
    for (Elf64_Phdr& segment : segments) {
      segment.p_offset = segment.p_offset == header.e_phoff ? file.size() : segment.p_offset;
    }
    header.e_phoff = append_aligned(file, table_bytes(segments));
  }
  return file.replace(0, sizeof header, bytes_of(header));
}

}  // namespace kp::record
