#include "report/html/listings.h"

#include "base/files.h"
#include "base/text.h"
#include "profile/hotspots.h"
#include "profile/own_code.h"
#include "report/annotate/source.h"
#include "symbolize/disassembly.h"

enum {
    // Of each event, by self time, by cost to the user's code, and among the user's callers.
    MOST_WITH_SOURCE = 40,
    MOST_WITH_INSTRUCTIONS = 12,
    CONTEXT_LINES = 3,
    LONGEST_FILLED_GAP = 16,
    LONGEST_LINE = 400,
    CONTEXT_INSTRUCTIONS = 6,
    MOST_WHOLE_INSTRUCTIONS = 150, // of a symbol; a longer one is shown around its samples
    MOST_SYMBOLS = 16,             // that a function was inlined into
    DISCLOSED_NAMES = 5,
};

static const double least_source_pct = 0.2, least_instructions_pct = 1, least_caller_pct = 2;

static void raise_detail(enum hp_detail *detail, size_t rank, double pct)
{
    if (rank < MOST_WITH_INSTRUCTIONS && pct >= least_instructions_pct)
        *detail = HP_DETAIL_INSTRUCTIONS;
    else if (rank < MOST_WITH_SOURCE && pct >= least_source_pct)
        *detail = HP_MAX(*detail, HP_DETAIL_SOURCE);
}

void hp_listings_choose(const struct hp_selection *selection, enum hp_detail *details)
{
    const struct hp_account *account = &selection->account;
    double to_pct = 100 / fmax(account->weight, 1);
    HP_AUTO_VEC hp_own_costs costs = hp_own_costs_compute(selection);
    HP_EACH (cost, costs)
        raise_detail(&details[cost->function], cost - costs.items, cost->weight * to_pct);
    HP_AUTO_VEC hp_hotspots hotspots = hp_hotspots_compute(selection);
    size_t own_rank = 0;
    HP_EACH (hot, hotspots) {
        enum hp_detail *detail = &details[hot->function];
        raise_detail(detail, hot - hotspots.items, hot->self_weight * to_pct);
        if (hp_profile_is_own_code(selection->profile, hot->function) &&
            hot->total_weight * to_pct >= least_caller_pct)
            raise_detail(detail, own_rank++, hot->total_weight * to_pct);
    }
}

// Of any of the three tables. Texts are the packing's strings.
struct row {
    uint32_t function, text, file, line;
    uint64_t address;
    unsigned length, loop_depth;
};

typedef HP_VEC(struct row) rows;
typedef HP_VEC(struct hp_page_site) site_list;

struct writer {
    const struct hp_run *run;
    const struct hp_page_tree *sites;
    struct hp_view *view;
    struct hp_packing *packing;
    rows lines, instructions, remarks;
    HP_VEC(const char *) files; // that lines were taken from
};

static const struct hp_function *function_of(const struct writer *writer,
                                             const struct hp_page_site *site)
{
    return &writer->run->profile->functions
                .items[writer->sites->functions.items[site->function].index];
}

static void remark(struct writer *writer, const struct hp_page_site *site, const hp_notes *notes)
{
    HP_EACH (note, *notes) {
        HP_AUTO_FREE char *sentence = hp_note_describe(note, &writer->view->wording);
        HP_PUSH(writer->remarks,
                {site->function, .text = hp_packing_string(writer->packing, sentence)});
    }
}

// A relative path could name any file here, and so could that of a recording from elsewhere.
static struct hp_error *read_source(const struct writer *writer, const struct hp_page_site *site,
                                    struct hp_source *source)
{
    const char *directory = writer->view->export.source_directory;
    bool is_foreign = hp_equal(writer->run->kind, "import") &&
                      !writer->run->profile->modules.items[site->module].mtime_ns;
    HP_TRY(hp_source_read(site->file, directory, source));
    if ((*site->file != '/' || is_foreign) && hp_equal(source->path, site->file))
        return hp_error_hint(hp_error_create(HP_ERROR_NOT_FOUND,
                                             "'%s' may be another file than was compiled",
                                             site->file),
                             "name the folder that holds it with {source_dir}");
    return NULL;
}

// The sites are of one function in one file, by line.
static void add_lines(struct writer *writer, const struct hp_source *source,
                      const struct hp_page_site *first, const struct hp_page_site *end)
{
    const struct hp_function *function = function_of(writer, first);
    uint64_t next =
        function->file == first->file && function->line <= first->line ? function->line : 0;
    for (const struct hp_page_site *site = first; site < end; site++) {
        if (!next || site->line > next + CONTEXT_LINES + LONGEST_FILLED_GAP)
            next = site->line - HP_MIN(site->line - 1, CONTEXT_LINES);
        for (; next <= (uint64_t)site->line + CONTEXT_LINES; next++) {
            HP_AUTO_FREE char *text = next <= UINT32_MAX ? hp_source_line(source, next) : NULL,
                              *cut = text ? hp_text_elide(text, LONGEST_LINE) : NULL;
            if (cut)
                HP_PUSH(writer->lines,
                        {site->function, hp_packing_string(writer->packing, cut),
                         hp_packing_string(writer->packing, site->file), .line = next});
        }
    }
}

static void add_file(struct writer *writer, const struct hp_page_site *first,
                     const struct hp_page_site *end)
{
    HP_SCOPED(hp_source_deinit) struct hp_source source;
    HP_AUTO(hp_error) struct hp_error *error = read_source(writer, first, &source);
    const char *change =
        error ? NULL : hp_source_change(&source, first->file, writer->run, first->module);
    HP_SCOPED(hp_notes_deinit) hp_notes notes = {0};
    if (error)
        hp_warn_of_error(&notes, HP_NOTE_NO_SOURCE, "No source text", error);
    else
        HP_PUSH(writer->files, first->file);
    if (change)
        hp_warn(&notes, HP_NOTE_SOURCE_CHANGED,
                "The source '%s' %s, so the text may not be that of the sampled lines.",
                first->file, change);
    for (const struct hp_page_site *next = first; first < end; first = next) {
        while (next < end && next->function == first->function)
            next++;
        remark(writer, first, &notes);
        if (!error)
            add_lines(writer, &source, first, next);
    }
}

// Adds the symbol that holds `site`, and returns the first site beyond that.
static const struct hp_page_site *add_symbol(struct writer *writer,
                                             struct hp_disassembly *disassembly,
                                             const struct hp_page_site *site,
                                             const struct hp_page_site *end)
{
    const struct hp_page_site *first = site;
    HP_AUTO_VEC hp_instructions all = {0};
    hp_disassembly_read(disassembly, site->address, false, function_of(writer, site)->name, &all);
    HP_AUTO_FREE bool *is_near = hp_alloc(all.count + CONTEXT_INSTRUCTIONS, sizeof(*is_near));
    for (size_t i = 0; i < all.count; i++) {
        struct hp_instruction *instruction = &all.items[i];
        for (; site < end && site->address < instruction->address + instruction->length; site++) {
            size_t before = HP_MIN(i, CONTEXT_INSTRUCTIONS);
            memset(is_near + i - before, true, before + 1 + CONTEXT_INSTRUCTIONS);
            instruction->file = instruction->file ? instruction->file : "";
        }
    }
    HP_EACH (instruction, all) {
        if (!instruction->file ||
            !(all.count <= MOST_WHOLE_INSTRUCTIONS || is_near[instruction - all.items]))
            continue;
        HP_AUTO_FREE char *text = hp_format(instruction->target ? "%s <%s>" : "%s",
                                            instruction->text, instruction->target);
        HP_PUSH(writer->instructions,
                {first->function, hp_packing_string(writer->packing, text),
                 hp_packing_string(writer->packing, instruction->file), instruction->line,
                 instruction->address, instruction->length, instruction->loop_depth});
    }
    return HP_MAX(site, first + 1);
}

static void add_module(struct writer *writer, const struct hp_page_site *first,
                       const struct hp_page_site *end)
{
    HP_AUTO(hp_disassembly) struct hp_disassembly *disassembly = NULL;
    HP_AUTO(hp_error)
    struct hp_error *error =
        hp_disassembly_create(&writer->run->profile->modules.items[first->module], &disassembly);
    HP_SCOPED(hp_notes_deinit) hp_notes notes = {0};
    if (error)
        hp_warn_of_error(&notes, HP_NOTE_NO_INSTRUCTIONS, "No instructions", error);
    for (const struct hp_page_site *next = first; first < end; first = next) {
        while (next < end && next->function == first->function)
            next++;
        remark(writer, first, &notes);
        for (size_t symbols = 0; !error && first < next && symbols < MOST_SYMBOLS;) {
            size_t before = writer->instructions.count;
            first = add_symbol(writer, disassembly, first, next);
            symbols += writer->instructions.count > before;
        }
    }
}

static int by_line(const void *left, const void *right)
{
    const struct hp_page_site *a = left, *b = right;
    return a->file != b->file           ? strcmp(a->file, b->file)
           : a->function != b->function ? HP_ORDER(a->function, b->function)
                                        : HP_ORDER(a->line, b->line);
}

static int by_address(const void *left, const void *right)
{
    const struct hp_page_site *a = left, *b = right;
    return a->module != b->module       ? HP_ORDER(a->module, b->module)
           : a->function != b->function ? HP_ORDER(a->function, b->function)
                                        : HP_ORDER(a->address, b->address);
}

static void gather(struct writer *writer)
{
    const struct hp_page_tree *sites = writer->sites;
    HP_AUTO_VEC site_list placed = {0}, addressed = {0};
    HP_EACH (site, sites->sites) {
        if (site->line && sites->details[sites->functions.items[site->function].index])
            HP_PUSH(placed, *site);
        if (site->address &&
            writer->run->profile->modules.items[site->module].kind != HP_MODULE_WAIT)
            HP_PUSH(addressed, *site);
    }
    HP_SORT(placed, by_line);
    for (size_t first = 0, end = 0; first < placed.count; first = end) {
        while (end < placed.count && placed.items[end].file == placed.items[first].file)
            end++;
        add_file(writer, placed.items + first, placed.items + end);
    }
    HP_SORT(addressed, by_address);
    for (size_t first = 0, end = 0; first < addressed.count; first = end) {
        while (end < addressed.count &&
               addressed.items[end].module == addressed.items[first].module)
            end++;
        add_module(writer, addressed.items + first, addressed.items + end);
    }
}

static void disclose(const struct writer *writer)
{
    size_t count = writer->files.count;
    if (!writer->view->disclosures || !(count || writer->instructions.count))
        return;
    HP_AUTO_FREE char *what = hp_strdup(writer->instructions.count ? "instructions" : "");
    for (size_t i = 0; i < HP_MIN(count, DISCLOSED_NAMES); i++)
        hp_append(&what, "%s%s",
                  i       ? ", "
                  : *what ? ", and source from "
                          : "source from ",
                  hp_basename(writer->files.items[i]));
    if (count > DISCLOSED_NAMES)
        hp_append(&what, " and %zu more", count - DISCLOSED_NAMES);
    HP_AUTO_FREE char *phrase = hp_phrase("{no_source}"),
                      *flag = hp_word(&writer->view->wording, phrase);
    hp_warn(writer->view->disclosures, HP_NOTE_SOURCE_EMBEDDED,
            "For its hot functions the page holds %s; %s leaves that out.", what, flag);
}

static void pack_rows(struct hp_packing *packing, const char *table, const rows *all)
{
    HP_PACK(packing, table, "function", *all, row->function);
    HP_PACK(packing, table, "text", *all, row->text);
    HP_PACK(packing, table, "file", *all, row->file);
    HP_PACK(packing, table, "line", *all, row->line);
}

void hp_listings_pack(const struct hp_run *run, const struct hp_page_tree *sites,
                      struct hp_view *view, struct hp_packing *packing)
{
    struct writer writer = {run, sites, view, .packing = packing};
    gather(&writer);
    disclose(&writer);
    pack_rows(packing, "lines", &writer.lines);
    pack_rows(packing, "remarks", &writer.remarks);
    pack_rows(packing, "instructions", &writer.instructions);
    HP_PACK(packing, "instructions", "address", writer.instructions, row->address);
    HP_PACK(packing, "instructions", "length", writer.instructions, row->length);
    HP_PACK(packing, "instructions", "loop_depth", writer.instructions, row->loop_depth);
    free(writer.lines.items);
    free(writer.remarks.items);
    free(writer.instructions.items);
    free(writer.files.items);
}
