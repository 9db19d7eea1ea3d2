#include "cli/commands/service.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/output_file.h"
#include "base/text.h"
#include "store/place.h"
#include "store/runs.h"

enum {
    LONGEST_NAME = 200
};

const struct hp_param hp_param_service_name =
    HP_PARAM("service_name", STRING, "NAME", "name of the service");
const struct hp_param hp_param_unit_dir = HP_PARAM(
    "unit_dir", STRING, "DIR", "directory to write the unit in", .fallback = "/etc/systemd/system");
const struct hp_param hp_param_preview = HP_FLAG("preview", "print the unit, and change nothing");

struct service {
    char *name, *directory;
    char *unit_path, *unit;
    char *environment_path, *environment; // the text is NULL if the unit needs no such file
};

static void service_deinit(struct service *service)
{
    free(service->name);
    free(service->directory);
    free(service->unit_path);
    free(service->unit);
    free(service->environment_path);
    free(service->environment);
}

static struct hp_error *choose_name(const char *given, struct service *service)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:";
    size_t length = strlen(given) - (hp_ends_with(given, ".service") ? strlen(".service") : 0);
    if (!length || length > LONGEST_NAME || given[strspn(given, allowed)] || strchr("-.", *given))
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "'%s' cannot be the name of a service", given),
            "use up to %d ASCII letters, digits and _-.: with no dash or dot first", LONGEST_NAME);
    service->name = hp_strndup(given, length);
    return NULL;
}

// systemd has no quoting for the path of an environment file, and takes it as a pattern.
static struct hp_error *check_environment_path(const char *path)
{
    HP_AUTO_FREE char *printable = hp_text_printable(path);
    if (*path == '/' && hp_equal(printable, path) && !strpbrk(path, "*?[{\\"))
        return NULL;
    return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "a unit cannot refer to '%s'", path),
                         "give --unit-dir an absolute path without wildcards or backslashes");
}

static struct hp_error *compose(const struct hp_call *call, struct hp_unit unit,
                                struct service *service)
{
    HP_TRY(choose_name(hp_arg_text(call, &hp_param_service_name), service));
    const char *directory = hp_arg_text(call, &hp_param_unit_dir);
    if (!(service->directory = realpath(directory, NULL)))
        service->directory = hp_strdup(directory);
    service->unit_path = hp_format("%s/%s.service", service->directory, service->name);
    service->environment_path = hp_format("%s/%s.env", service->directory, service->name);

    HP_AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return hp_error_from_errno(errno, "cannot find this program's own path");
    // A service inherits neither this environment nor this directory, so the unit has to say which
    // database they select.
    struct hp_place place;
    HP_TRY(hp_place_choose_absolute(hp_arg_text(call, &hp_param_db), &place));
    HP_AUTO_FREE char *address = place.address;
    bool is_file = place.driver == &hp_sqlite_driver;
    if (!is_file) { // HOTPROF_DB takes only URLs, and these libpq's key=value form as well
        hp_unit_add_variable(&service->environment, "TOPDOWN_BACKEND", "postgresql");
        hp_unit_add_variable(&service->environment, "TOPDOWN_DSN", address);
    }
    HP_TRY(service->environment ? check_environment_path(service->environment_path) : NULL);
    unit.database_file = is_file ? address : NULL;
    unit.environment_file = service->environment ? service->environment_path : NULL;
    service->unit = hp_unit_text(program, &unit);
    return NULL;
}

static struct hp_error *replace_file(const char *path, const char *text, mode_t mode)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): it takes a returned error for NULL
    struct hp_error *error = hp_output_file_write(path, text, strlen(text), mode);
    return !error ? NULL
                  : hp_error_hint(error,
                                  error->errnum == ENOENT
                                      ? "name systemd's directory with --unit-dir, or use --preview"
                                      : "run this as root, or use --preview");
}

// This link is all that `systemctl enable` makes.
static struct hp_error *enable(const struct service *service)
{
    HP_AUTO_FREE char *wants = hp_format("%s/multi-user.target.wants", service->directory),
                      *link = hp_format("%s/%s.service", wants, service->name);
    if ((mkdir(wants, 0755) < 0 && errno != EEXIST) ||
        (symlink(service->unit_path, link) < 0 && errno != EEXIST))
        return hp_error_from_errno(errno, "cannot enable the service with the link '%s'", link);
    return NULL;
}

static struct hp_error *install(const struct service *service, const char *command)
{
    HP_AUTO_FREE char *earlier = hp_read_file(NULL, "%s", service->unit_path);
    if (earlier && !hp_unit_runs(earlier, command))
        return hp_error_hint(
            hp_error_create(HP_ERROR_FAILED, "'%s' is another service", service->unit_path),
            "choose a name with --service-name, or remove that file");
    if (service->environment)
        HP_TRY(replace_file(service->environment_path, service->environment, 0600));
    HP_TRY(replace_file(service->unit_path, service->unit, 0644));
    return enable(service);
}

struct hp_error *hp_service_install(struct hp_command_run *run, struct hp_unit unit,
                                    const char *secrets)
{
    if (!*hp_arg_text(&run->call, &hp_param_unit_dir))
        return hp_error_create(HP_ERROR_USAGE, "the directory for the unit is empty");
    HP_SCOPED(service_deinit)
    struct service service = {.environment = secrets ? hp_strdup(secrets) : NULL};
    HP_TRY(compose(&run->call, unit, &service));
    bool preview = hp_arg_flag(&run->call, &hp_param_preview);
    if (!preview)
        HP_TRY(install(&service, unit.command));
    cJSON *json = hp_json_object();
    hp_json_add_string(json, "service_name", service.name);
    hp_json_add_string(json, "path", service.unit_path);
    hp_json_add_string(json, "unit", service.unit);
    hp_json_add_string(json, "environment_file",
                       service.environment ? service.environment_path : NULL);
    hp_json_add_bool(json, "installed", !preview);
    HP_AUTO_FREE char *path = hp_text_printable(service.unit_path),
                      *text = hp_format("Installed and enabled: %s\n", path);
    if (service.environment)
        hp_append(&text, "  Its secrets are in %s\n", service.environment_path);
    hp_append(
        &text,
        "  Start: systemctl daemon-reload && systemctl restart %s\n  Logs:  journalctl -f -u %s\n",
        service.name, service.name);
    run->outcome.answer = hp_answer_plain(json, "%s", preview ? service.unit : text);
    return NULL;
}
