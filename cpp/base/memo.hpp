#pragma once

#include <memory>
#include <mutex>

#include "base/types.hpp"

namespace cldrf {

// Keeps the last thing that was derived from its owner, for all threads. A copy starts empty, as it may be changed.
class Memo {
 public:
  Memo() = default;
  Memo(const Memo&) {}
  Memo& operator=(const Memo&) { return value_.reset(), *this; }

  // The T that these arguments make. Equal keys must mean equal values.
  template <class T>
  std::shared_ptr<const T> of(const Vector& key, const auto&... arguments) const {
    const std::lock_guard lock(mutex_);
    if (!value_ || !std::ranges::equal(key, key_)) value_ = std::make_shared<T>(arguments...), key_ = key;
    return std::static_pointer_cast<const T>(value_);
  }

 private:
  mutable std::mutex mutex_;
  mutable Vector key_;
  mutable std::shared_ptr<void> value_;
};

}  // namespace cldrf
