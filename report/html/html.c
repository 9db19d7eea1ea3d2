// The page is its style sheet, the answer as JSON, the packed samples, and the scripts that draw
// them.
#include "report/html/html.h"

#include "base/embedded.h"
#include "base/text.h"

extern const struct hp_embedded_file hp_page_files[];

static void write_files(const char *extension, const char *tag, FILE *out)
{
    for (const struct hp_embedded_file *file = hp_page_files; file->name; file++)
        if (hp_ends_with(file->name, extension))
            fprintf(out, "<%s>\n%s</%s>\n", tag, file->text, tag);
}

// Without a `<`, no text can end the script element or open a comment in it.
static void write_json(const cJSON *json, FILE *out)
{
    HP_AUTO(cJSON) cJSON *printable = hp_json_printable(json);
    HP_AUTO_FREE char *text = hp_json_print(printable, false),
                      *safe = hp_text_escape(text, "<", "\\u003c");
    fputs(safe, out);
}

void hp_html_write(const cJSON *data, const struct hp_packing *packing, FILE *out)
{
    fputs("<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<link rel=\"icon\" href=\"data:,\">\n<title>hotprof</title>\n",
          out);
    write_files(".css", "style", out);
    fputs("</head>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n"
          "<svg id=\"logo\" viewBox=\"0 0 16 16\" aria-hidden=\"true\">"
          "<path d=\"M0 1h16v4H0zM0 6h11v4H0zM12 6h3v4h-3zM0 11h6v4H0z\"/></svg>\n"
          "<script id=\"data\" type=\"application/json\">",
          out);
    write_json(data, out);
    fputs("</script>\n<script id=\"packed\" type=\"text/plain\">", out);
    hp_packing_write(packing, out);
    fputs("</script>\n", out);
    write_files(".js", "script", out);
    fputs("</body>\n</html>\n", out);
}
