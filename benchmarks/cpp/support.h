#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

inline void require(bool holds, const char* what) {
    if (holds) return;
    std::fprintf(stderr, "Failed: %s.\n", what);
    std::exit(1);
}

// Its size in bytes, as a u64, and then its bytes.
template <class T>
std::vector<T> read_array(std::FILE* file) {
    uint64_t bytes = 0;
    require(file && std::fread(&bytes, sizeof bytes, 1, file) == 1, "reading the input");
    std::vector<T> items(bytes / sizeof(T));
    require(std::fread(items.data(), sizeof(T), items.size(), file) == items.size(), "reading the input");
    return items;
}

// Processor time, which other programs disturb less.
template <class Work>
double seconds_of(Work work) {
    const std::clock_t start = std::clock();
    work();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

template <class Work>
double wall_seconds_of(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}
