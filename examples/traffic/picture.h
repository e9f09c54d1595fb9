#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>

// The pictures of frames.py: binary PPM files of a grey road, with vehicles as blocks of colour.
namespace traffic {

struct Pixel {
  unsigned char red, green, blue;

  bool is_grey() const { return red == green && green == blue; }
};

class Picture {
 public:
  explicit Picture(std::string file) : file_(std::move(file)) {
    const bool has_header = std::sscanf(file_.c_str(), "P6 %5d %5d 255%n", &width_, &height_, &header_) == 2;
    if (!has_header || header_++ == 0 || width_ < 1 || height_ < 1 || file_.size() != offset(0, height_))
      throw std::invalid_argument("this is no PPM picture");
  }

  int width() const { return width_; }
  int height() const { return height_; }
  const char* data() const { return file_.data(); }
  std::size_t size() const { return file_.size(); }

  Pixel at(int x, int y) const {
    const auto* pixel = reinterpret_cast<const unsigned char*>(&file_[offset(x, y)]);
    return {pixel[0], pixel[1], pixel[2]};
  }

  /// The columns from `left` up to `right`.
  Picture crop(int left, int right) const {
    std::string file = "P6\n" + std::to_string(right - left) + ' ' + std::to_string(height_) + "\n255\n";
    for (int y = 0; y < height_; ++y) file.append(file_, offset(left, y), offset(right, y) - offset(left, y));
    return Picture(std::move(file));
  }

 private:
  std::size_t offset(std::size_t x, std::size_t y) const { return header_ + (3 * ((y * width_) + x)); }

  std::string file_;
  int width_ = 0;
  int height_ = 0;
  int header_ = 0;
};

}  // namespace traffic
