#include "profile/call_tree.h"
#include "report/export/stacks.h"
#include "report/figures.h"
#include "report/text/style.h"

enum {
    WIDTH = 1200,
    MARGIN = 10,
    HEADING = 54,
    ROW = 17,
    LEAST_LABEL_COLUMNS = 7,
    TITLE_COLUMNS = 130
};

static const double column_pixels = 6.7, least_box_pixels = 1;

// Those of the page.
static const struct {
    const char *name, *colour;
} kinds[] = {{"own code", "#f6a35c"},
             {"libraries", "#ecd58c"},
             {"kernel", "#93cfa9"},
             {"waiting", "#9cc3f0"},
             {"missing", "#d3d6dc"}};

struct box {
    uint32_t node, depth;
    double left;
};

typedef HP_VEC(struct box) boxes;

// XML also forbids the two non-characters at the end of the basic plane.
static void write_text(const char *raw, FILE *out)
{
    HP_AUTO_FREE char *text = hp_text_printable(raw);
    for (const char *c = text; *c; c++) {
        if (hp_starts_with(c, "\xef\xbf\xbe") || hp_starts_with(c, "\xef\xbf\xbf")) {
            fputs("\uFFFD", out);
            c += 2;
        } else {
            fprintf(out, strchr("<>&", *c) ? "&#%d;" : "%c", *c);
        }
    }
}

static size_t kind_of(const struct hp_profile *profile, uint32_t function)
{
    if (function >= profile->functions.count)
        return HP_COUNT(kinds) - 1;
    enum hp_module_kind kind =
        profile->modules.items[profile->functions.items[function].module].kind;
    return kind == HP_MODULE_WAIT     ? 3
           : kind == HP_MODULE_KERNEL ? 2
                                      : !hp_profile_is_own_code(profile, function);
}

static void write_box(const struct hp_account *account, const char *name, size_t kind,
                      struct box box, double weight, double pixels, FILE *out)
{
    int top = HEADING + box.depth * ROW, columns = (pixels - 6) / column_pixels;
    fputs("<g><title>", out);
    write_text(name, out);
    fprintf(out, ": %s</title><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>",
            hp_share(account, weight).text, box.left, top, pixels, ROW, kinds[kind].colour);
    if (columns >= LEAST_LABEL_COLUMNS) {
        HP_AUTO_FREE char *label = hp_short_name(name, columns);
        fprintf(out, "<text x=\"%.1f\" y=\"%d\">", box.left + 3, top + ROW - 5);
        write_text(label, out);
        fputs("</text>", out);
    }
    fputs("</g>\n", out);
}

static void write_heading(const struct hp_selection *selection, FILE *out)
{
    const struct hp_account *account = &selection->account;
    HP_AUTO_FREE char *command = hp_text_elide(selection->run->command, TITLE_COLUMNS);
    HP_AUTO_FREE char *whole =
        account->seconds_per_weight > 0
            ? hp_format("100%% is %s of %s",
                        hp_seconds(account->whole_weight * account->seconds_per_weight).text,
                        hp_selection_time_name(selection))
            : hp_format("100%% is %.0f %s", account->whole_weight, selection->event->name);
    fprintf(out, "<text x=\"%d\" y=\"22\" font-size=\"14\" font-weight=\"bold\">", MARGIN);
    write_text(command, out);
    fprintf(out, "</text>\n<text x=\"%d\" y=\"42\">", MARGIN);
    write_text(whole, out);
    fputs("</text>\n", out);
    for (size_t i = 0; i < HP_COUNT(kinds); i++) {
        size_t left = WIDTH - (HP_COUNT(kinds) - i) * 90;
        fprintf(out,
                "<rect x=\"%zu\" y=\"33\" width=\"11\" height=\"11\" fill=\"%s\"/>"
                "<text x=\"%zu\" y=\"42\">%s</text>\n",
                left, kinds[i].colour, left + 15, kinds[i].name);
    }
}

// By depth, so the last is the deepest.
static boxes lay_out(const hp_call_tree *tree, double scale)
{
    boxes all = {0};
    HP_PUSH(all, {.left = MARGIN});
    for (size_t i = 0; i < all.count; i++) {
        struct box next = all.items[i];
        next.depth++;
        for (next.node = tree->items[next.node].first_child;
             next.node && tree->items[next.node].total_weight * scale >= least_box_pixels;
             next.node = tree->items[next.node].next_sibling) {
            HP_PUSH(all, next);
            next.left += tree->items[next.node].total_weight * scale;
        }
    }
    return all;
}

void hp_svg_write(const struct hp_selection *selection, const hp_notes *notes, struct hp_view *view)
{
    (void)notes;
    FILE *out = view->out;
    const struct hp_account *account = &selection->account;
    HP_AUTO_VEC hp_call_tree tree = hp_call_tree_build(selection);
    double sampled = tree.items[0].total_weight,
           all = tree.items[0].total_weight += account->missed_weight,
           scale = (WIDTH - 2 * MARGIN) / fmax(all, 1);
    HP_AUTO_VEC boxes drawn = lay_out(&tree, scale);
    int height = HEADING + (HP_MAX(drawn.items[drawn.count - 1].depth, 1) + 1) * ROW + MARGIN;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"DejaVu Sans Mono,Menlo,monospace\" "
            "font-size=\"11\" fill=\"#1b1e24\">\n"
            "<style>g rect{stroke:#fff;stroke-width:.5}</style>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            WIDTH, height, WIDTH, height);
    write_heading(selection, out);
    HP_EACH (box, drawn) {
        const struct hp_call_node *node = &tree.items[box->node];
        write_box(account, hp_call_node_name(selection->profile, node),
                  kind_of(selection->profile, node->function), *box, node->total_weight,
                  node->total_weight * scale, out);
    }
    if (account->missed_weight > 0)
        write_box(account, HP_MISSED_NAME, HP_COUNT(kinds) - 1,
                  (struct box){0, 1, MARGIN + sampled * scale}, account->missed_weight,
                  account->missed_weight * scale, out);
    fputs("</svg>\n", out);
}
