// Something slow to compile.
#include <regex>

bool matches(const std::string &text, const std::string &pattern)
{
    return std::regex_search(text, std::regex(pattern));
}

std::wstring replace(const std::wstring &text, const std::wstring &pattern)
{
    return std::regex_replace(text, std::wregex(pattern), L"");
}
