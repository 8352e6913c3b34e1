// The four pages, in Chromium. `CHROMIUM` names the browser if it is not on the path.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { DEAD, Project, SHOP } from "./support.js";

const MARKUP = '<img src=x onerror="alert(1)">';
const HOSTILE_FILE = `lib/${MARKUP}.js`;

const executablePath = process.env.CHROMIUM ?? new Project().run(["sh", "-c", "command -v chromium"]).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(() => browser.close());

/**
 * Opens what a command writes. The test fails on any message, dialog or request, and on markup that came alive.
 * @param {Project} project
 * @param {string[]} command
 * @param {(page: import("playwright-core").Page) => Promise<void>} use
 */
async function inPage(project, command, use) {
  const file = new Project().path("page.html");
  project.run(["arrears", ...command, "--format", "html", "--output", file]);
  const [page, address] = [await browser.newPage({ colorScheme: "light" }), pathToFileURL(file).href];
  /** @type {string[]} */
  const events = [];
  page.on("console", (it) => events.push(it.text()));
  page.on("pageerror", (it) => events.push(it.message));
  page.on("dialog", (it) => events.push(`dialog ${it.message()}`) && it.dismiss());
  page.on("request", (it) => events.push(it.url()));
  await page.goto(address);
  await use(page);
  assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 1]);
  assert.deepEqual(events, [address]);
  await page.close();
}

/** @param {import("playwright-core").Page} page @returns {Promise<string[]>} */
const titles = (page) => page.locator(".list .row:visible .title").allInnerTexts();

/** @returns {Project} One with markup in a file name, in source and in a commit message. */
function hostileShop() {
  const project = new Project({ ...SHOP, [HOSTILE_FILE]: `// TODO </pre></script>${MARKUP}\nexport const RATE = 3;\n`, "src/coupon.js": DEAD });
  project.write({ "src/main.js": `import { halve } from "./coupon.js";\nhalve(2);\n${SHOP["src/main.js"]}` }).commit("Open the shop");
  return project.write(SHOP).commit(`Drop ${MARKUP}`);
}

test("collect: the filters, the treemap and a finding work by keyboard", async () => {
  const project = hostileShop().write({ "lib/kept.js": "export const KEPT = 1;\n", "arrears.toml": "[[keep]]\npath = 'lib/kept.js'\nreason = 'Wanted'\n" });
  await inPage(project, ["collect"], async (page) => {
    assert.equal((await titles(page)).length, 4);
    await page.keyboard.press("/");
    await page.keyboard.type("COUPON");
    assert.match((await titles(page)).join("|"), /^[^|]*src\/coupon\.js[^|]*$/);

    await page.keyboard.press("Tab");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    const body = page.locator(".row[open] .body");
    assert.deepEqual(await body.locator(".keyword").allInnerTexts(), ["export", "function", "return"]);
    assert.ok((await body.innerText()).includes(`: Drop ${MARKUP}`));

    await page.getByRole("button", { name: "Clear" }).click();
    await page.getByLabel("Verdict").selectOption("staying");
    assert.deepEqual((await titles(page)).map((it) => it.endsWith("Wanted")), [true, true]);
    await page.getByLabel("Verdict").selectOption("");
    await page.getByLabel("Lens").selectOption("redundancy");
    assert.deepEqual([await titles(page), await page.locator("output").innerText()], [[], "0 matches"]);
    await page.getByLabel("Lens").selectOption("");

    await page.getByRole("button", { name: HOSTILE_FILE }).press("Enter");
    await page.locator(".row:visible > summary").click();
    assert.ok((await page.locator("pre:visible").innerText()).includes(`</pre></script>${MARKUP}`));

    const { claims } = JSON.parse(project.run(["arrears", "--format=json"])).findings[0];
    await page.evaluate((id) => (location.hash = id), claims[0].slice(0, 10));
    await page.locator(".row[open]", { hasText: "src/coupon.js" }).waitFor();

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
    await page.getByRole("button", { name: "Light or dark" }).click();
    assert.equal(await background(), light);
  });
});

test("collect: the treemap zooms into a folder and out again, and tells files with one name apart", async () => {
  const drivers = ["mysql", "postgres", "sqlite"].map((it) => [`store/${it}/user.js`, `export const ${it} = 1;\n`]);
  await inPage(new Project({ ...SHOP, ...Object.fromEntries(drivers), "src/coupon.js": DEAD }), ["collect"], async (page) => {
    const labels = async () => (await page.locator(".file:visible b").allTextContents()).sort();
    const inStore = ["mysql/user.js", "postgres/user.js", "sqlite/user.js"];
    assert.deepEqual(await labels(), ["coupon.js", ...inStore]);
    await page.getByRole("button", { name: "store/: 3 files" }).press("Enter");
    assert.deepEqual(await labels(), inStore);
    assert.deepEqual(await page.locator(".zoomed").boundingBox(), await page.locator(".treemap").boundingBox());
    await page.keyboard.press("Enter");
    assert.deepEqual(await labels(), ["coupon.js", ...inStore]);
  });
});

test("collect: a long list is shown a part at a time, and a filter searches all of it", async () => {
  const files = Array.from({ length: 130 }, (_, at) => [`part${at}/old.js`, `export const RATE_${at} = [\n${"1,\n".repeat(20)}];\n`]);
  await inPage(new Project({ ...SHOP, ...Object.fromEntries(files) }), ["collect"], async (page) => {
    assert.equal((await titles(page)).length, 20);
    await page.getByRole("button", { name: "Show 100 more" }).click();
    assert.equal((await titles(page)).length, 120);
    await page.getByLabel("Path").fill("part99/");
    assert.deepEqual([(await titles(page)).length, await page.locator(".list .count").innerText()], [1, "1 of 130"]);
    await page.getByLabel("Path").fill("");
    await page.getByRole("button", { name: "Show 100 more" }).click();
    await page.keyboard.press("Enter");
    assert.match(await page.locator(".row[open] pre").innerText(), /^export const RATE_/);
  });
});

test("report: the trend has a column for each report", async () => {
  const project = hostileShop();
  project.run(["arrears", "report"], { env: { SOURCE_DATE_EPOCH: "1700000000" } });
  project.write({ "src/cart.js": `// FIXME: rounding\n${SHOP["src/cart.js"]}` });
  await inPage(project, ["report"], async (page) => {
    assert.equal(await page.locator(".columns.watch > span").count(), 2);
    await page.getByLabel("Kind").selectOption("todo_comment");
    await page.locator(".row:visible > summary").click();
    assert.ok((await page.locator(".marked:visible").innerText()).includes(MARKUP));
  });
});

test("prospect: a design has its modules before and after", async () => {
  /** @param {string} own @param {string} other @param {number} count @returns {string} */
  const half = (own, other, count) => {
    const numbers = Array.from({ length: count }, (_, at) => at);
    const functions = numbers.map((at) => `def ${own}${at}():\n    return ${other}.${other}${at % 4}() + ${other}.${other}${at % 4}()\n`);
    return `from . import ${other}\n\n${functions.join("\n")}`;
  };
  const folder = `${MARKUP}/shop`;
  const project = new Project({
    [`${folder}/__init__.py`]: "",
    [`${folder}/cart.py`]: half("cart", "price", 8),
    [`${folder}/price.py`]: half("price", "cart", 4),
    [`${folder}/__main__.py`]: `from . import cart\n${[0, 1, 2, 3, 4, 5, 6, 7].map((it) => `cart.cart${it}()\n`).join("")}`,
  }).commit(`Add ${MARKUP}`);
  await inPage(project, ["prospect", "--yes", "--answer=candidate=c1"], async (page) => {
    const design = page.locator("details:has(.diagram.before)").first();
    assert.deepEqual(await design.locator("path.differs title").allTextContents(), [
      `${folder}/price.py → ${folder}/cart.py: 4 references`,
      `${folder}/__main__.py → ${folder}/price.py: 4 references`,
    ]);
    assert.ok((await design.locator(".before g title").allTextContents()).includes(`${folder}/cart.py`));
    await page.locator(".list summary").first().click();
    assert.ok((await page.locator(".list .body").first().innerText()).includes(`${folder}/price.py`));
  });
});

test("analyze: the bars and the matrix say what the JSON says", async () => {
  const [project, command] = [hostileShop(), ["analyze", "src", "--yes", "--no-record"]];
  /** @type {{ dimensions: { score: number | null }[], risk_matrix: unknown[] }} */
  const result = JSON.parse(project.run(["arrears", ...command, "--format", "json"]));
  await inPage(project, command, async (page) => {
    const widths = await page.locator(".bar > span").evaluateAll((all) => all.map((it) => it.style.width));
    assert.deepEqual(widths, result.dimensions.filter((it) => it.score !== null).map((it) => `${it.score}%`));
    assert.ok(result.risk_matrix.length > 0);
    assert.equal(await page.locator(".matrix a").count(), result.risk_matrix.length);
  });
  const topic = `cart total ${MARKUP}`;
  await inPage(project, ["analyze", topic, "--quick", "--yes"], async (page) => assert.equal(await page.locator("h1").innerText(), topic));
  project.run(["arrears", "backlog", "add", `The \`RATE\` is ${MARKUP}`]);
  await inPage(project, ["analyze", "--gaps", "--yes"], async (page) => assert.match(await page.locator("pre").first().innerText(), /onerror/));
});
