// Starts Debian's browsers without a window, and without any use of the network.
import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";

/** @param {string} command */
function pathOf(command) {
    return execFileSync("sh", ["-c", 'command -v "$0"', command], { encoding: "utf8" }).trim();
}

/** @param {string} name "chromium" or "firefox". */
export function launch(name) {
    if (name === "firefox")
        return puppeteer.launch({
            browser: "firefox",
            executablePath: pathOf("firefox-esr"),
            extraPrefsFirefox: {
                "network.dns.disabled": true,
                "network.captive-portal-service.enabled": false,
                "network.connectivity-service.enabled": false,
            },
        });
    return puppeteer.launch({
        executablePath: pathOf("chromium"),
        pipe: true,
        args: [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-gpu",
            "--disable-quic",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
        ],
    });
}

export const SPEEDSCOPE = new URL(
    "node_modules/speedscope/dist/release/index.html",
    import.meta.url,
);

/**
 * Gives speedscope a file as its Browse button does, and waits until it shows that.
 * @param {import("puppeteer-core").Page} page
 * @param {string} path
 */
export async function openInSpeedscope(page, path) {
    await page.goto(SPEEDSCOPE.href);
    await (await page.waitForSelector("input#file"))?.uploadFile(path);
    await page.waitForFunction(() => document.title.endsWith(" - speedscope"));
}
