// The installed library, as its users build against it.
#include "tests/bench/results.h"

SCRATCH_SUITE(install);

#ifdef __SANITIZE_ADDRESS__
#define LINK_FLAGS "-fsanitize=address,undefined"
#else
#define LINK_FLAGS ""
#endif

#define LANGUAGE "$SOURCE/tests/bench/programs/language.cpp"

// Moved after installing, since the files must not depend on where they are.
static void install(void)
{
    shell_ok("cmake --install $BUILD/bench --prefix $PWD/first && mv first moved");
}

Test(install, the_header_is_strict_c11_and_cpp17)
{
    require_tool("clang++");
    shell_ok("for compiler in 'gcc -x c -std=c11' 'clang -x c -std=c11' 'g++ -std=c++17' "
             "'clang++ -std=c++17 -Wold-style-cast'; do\n"
             "$compiler -O2 -pedantic -Wall -Wextra -Wshadow -Wconversion -Werror "
             "-I$SOURCE/bench/include -c " LANGUAGE " || exit; done");
}

Test(install, pkg_config_finds_it_and_it_exports_only_our_names)
{
    require_tool("pkg-config");
    install();
    shell_ok("export PKG_CONFIG_PATH=$(find $PWD/moved -name pkgconfig)\n"
             "g++ -O2 " LANGUAGE " -o app " LINK_FLAGS
             " $(pkg-config --cflags --libs hotprof-bench)");
    cr_assert_str_eq(shell_ok("./app --list"),
                     "objects\nvalues/-3\nvalues/7\nsizes/0\nsizes/1\nsizes/3\nsizes/9\n");
    cr_assert_gt(median_us(shell_json("./app --json --filter 'obj|-3' " QUICK), "objects"), 0);
    assert_contains(shell_ok("ldd app"), "/moved/");
    const char *exports = "nm -D --defined-only -j $(find moved -name libhotprof-bench.so)";
    assert_contains(shell_ok("%s", exports), "hp_bench_main");
    cr_assert_str_empty(shell("%s | grep -v ^hp_", exports).out);
}

Test(install, cmake_finds_it)
{
    install();
    write_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(user C)\n"
                                 "find_package(hotprof 0.1 REQUIRED)\nadd_executable(app app.c)\n"
                                 "target_link_libraries(app hotprof::bench)\n");
    shell_ok("cp " LANGUAGE " app.c && LDFLAGS='" LINK_FLAGS "' cmake -B out "
             "-DCMAKE_PREFIX_PATH=$PWD/moved && cmake --build out && out/app --once");
}

Test(install, doctor_finds_the_installed_kernels)
{
    const char *simulator = pmusim("--cpu spr");
    install();
    // A stand-in that answers at once shows which program was run.
    shell_ok("mkdir moved/bin && cp $BUILD/hotprof moved/bin && "
             "cp /bin/false $(find moved -name hotprof-kernels)");
    assert_contains(shell("%s moved/bin/hotprof doctor --verify | tr -s ' \\n' ' '", simulator).out,
                    "hotprof-kernels' ended with status 1");
}
