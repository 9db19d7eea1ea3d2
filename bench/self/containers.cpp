// Something else that is slow to compile.
#include <algorithm>
#include <deque>
#include <future>
#include <map>
#include <sstream>
#include <unordered_map>

template <int N> struct Item {
    std::string name;
    long values[N];
};

template <int N> std::string summarise(std::deque<Item<N>> &items)
{
    std::stable_sort(items.begin(), items.end(),
                     [](const auto &a, const auto &b) { return a.name < b.name; });
    std::map<long, std::unordered_map<std::string, Item<N>>> groups;
    for (const auto &item : items)
        groups[item.values[0]][item.name] = item;
    std::ostringstream text;
    text << std::async([&] { return groups.size(); }).get();
    return text.str();
}

template std::string summarise(std::deque<Item<1>> &);
template std::string summarise(std::deque<Item<2>> &);
template std::string summarise(std::deque<Item<9>> &);
