import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { crc32 } from "node:zlib";

import { eventually, startSite } from "./visit.js";

const IRA = { name: "Ira", first_mes: "Who knocks?", alternate_greetings: ["We're closed.", "At last!"] };
const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };

const site = await startSite();
after(site.close);

async function meetIra(t, device) {
  const user = await site.visit(t, device);
  await user.drop("ira.json", IRA);
  await user.shows(["Who knocks?"]);
  return user;
}

/** Sends a message, and leaves its reply hanging after the first words. */
async function startReply({ send, model, shows }) {
  await send("A story");
  const reply = await model.asked();
  reply.say("Once upon");
  await shows(["Who knocks?", "A story", "Once upon"]);
  return reply;
}

/** The message is back in the box, and sending it again makes one turn. */
async function assertGivenBack({ box, page, press, model, shows }) {
  await eventually(() => box.inputValue(), "A story");
  await shows(["Who knocks?"]);
  await press("Send");
  (await model.asked()).finish("The end.");
  await page.getByRole("button", { name: "Regenerate" }).waitFor();
  await page.reload();
  await shows(["Who knocks?", "A story", "The end."]);
  assert.equal(await box.inputValue(), "");
}

function withCard(png, card) {
  const body = Buffer.from(`tEXtchara\0${Buffer.from(JSON.stringify(card)).toString("base64")}`);
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  return Buffer.concat([png.subarray(0, -12), word(body.length - 4), body, word(crc32(body)), png.subarray(-12)]);
}

describe("the chat page", { timeout: 300_000 }, () => {
  it("takes dropped cards, PNG or JSON, and lists their chats", async (t) => {
    const { page, drop, press, shows } = await meetIra(t);
    await drop("bo.png", withCard(await page.screenshot(), { name: "波", first_mes: "{{char}}：你好，{{user}}" }));
    await shows(["波：你好，User"]);
    await page.locator("header img.portrait").waitFor();
    const chats = () => page.locator("nav a .clipped").allInnerTexts();
    assert.deepEqual(await chats(), ["波", "Ira"]);

    await page.getByRole("link", { name: "Ira" }).click();
    await page.reload();
    await shows(["Who knocks?"]);
    await press("New chat");
    await eventually(chats, ["Ira", "波", "Ira"]);
    page.once("dialog", (dialog) => dialog.accept());
    await press("Delete chat");
    await eventually(chats, ["波", "Ira"]);
  });

  it("starts from its own card, or one from the file picker", async (t) => {
    const { page, press, shows } = await site.visit(t);
    await press("Meet Odile, the mapmaker");
    await page.getByRole("heading", { name: "Odile" }).waitFor();
    const [picker] = await Promise.all([page.waitForEvent("filechooser"), press("Add a card")]);
    await picker.setFiles({ name: "ira.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(IRA)) });
    await shows(["Who knocks?"]);
  });

  it("streams a reply as Markdown, and regenerates it", async (t) => {
    const { page, box, press, model, shows } = await meetIra(t);
    await box.fill("A friend");
    await box.press("Enter");
    const reply = await model.asked();
    reply.say("Come **in**");
    await eventually(() => page.locator("[aria-busy=true] strong").allInnerTexts(), ["in"]);
    reply.finish("\n\n- Soup\n- Bread");
    await eventually(() => page.locator("article li").allInnerTexts(), ["Soup", "Bread"]);

    await press("Regenerate");
    (await model.asked()).finish("Go away.");
    await shows(["Who knocks?", "A friend", "Go away."]);
  });

  it("steps through the greetings, and keeps the choice", async (t) => {
    const { page, press, shows } = await meetIra(t);
    await press("Next version");
    await shows(["We're closed."]);
    await page.reload();
    await page.getByText("2 / 3").waitFor();
    for (const greeting of ["Who knocks?", "At last!"]) {
      await press("Previous version");
      await shows([greeting]);
    }
  });

  it("opens on the newest messages, and loads earlier ones without moving", async (t) => {
    const { page, client, press, shows } = await site.visit(t);
    const texts = Array.from({ length: 140 }, (_, index) => `Line ${index}`);
    const lines = [{ character_name: "Ira" }, ...texts.map((mes, index) => ({ mes, is_user: index % 2 === 0 }))];
    await client.imports.chat({ data: lines.map((line) => JSON.stringify(line)).join("\n") });
    await page.reload();
    await shows(texts.slice(40));
    const place = (text) => page.getByText(text, { exact: true }).boundingBox();
    assert.ok((await place("Line 139")).y < page.viewportSize().height);

    const button = page.getByRole("button", { name: "Load earlier messages" });
    await button.scrollIntoViewIfNeeded();
    const before = await place("Line 40");
    await press("Load earlier messages");
    await shows(texts);
    assert.ok(Math.abs((await place("Line 40")).y - before.y) <= 1);
    assert.equal(await button.count(), 0);
  });

  it("follows a long reply, unless the reader has scrolled up", async (t) => {
    const user = await meetIra(t);
    const reply = await startReply(user);
    const place = async (text) => (await user.page.getByText(text, { exact: true }).boundingBox()).y;
    reply.say(`${"\n\nmore".repeat(60)}\n\nmiddle`);
    assert.ok((await place("middle")) < user.page.viewportSize().height);

    await user.page.getByText("Once upon").scrollIntoViewIfNeeded();
    const before = await place("Once upon");
    reply.say(`${"\n\nmore".repeat(20)}\n\nend`);
    await place("end");
    assert.ok(Math.abs((await place("Once upon")) - before) <= 1);
  });

  it("stops a reply, and gives the message back", async (t) => {
    const user = await meetIra(t);
    const reply = await startReply(user);
    await user.press("Stop");
    await reply.hungUp;
    await eventually(() => user.box.inputValue(), "A story");
    assert.equal(await user.page.getByRole("alert").count(), 0);
    await assertGivenBack(user);
  });

  it("gives the message back after a reload in mid-reply", async (t) => {
    const user = await meetIra(t);
    await startReply(user);
    await user.page.reload();
    await assertGivenBack(user);
  });

  it("says that it is reconnecting, until it knows what became of the turn", async (t) => {
    const user = await meetIra(t);
    await startReply(user);
    user.cut();
    const notice = user.page.getByRole("status").getByText("Reconnecting");
    await notice.waitFor();
    user.mend();
    await notice.waitFor({ state: "detached" });
    await assertGivenBack(user);
  });

  it("names the cause when the model, a card or the server fails", async (t) => {
    const user = await meetIra(t);
    const alert = (cause) => user.page.getByRole("alert").getByText(cause).waitFor();
    await user.send("A story");
    (await user.model.asked()).refuse("Out of ink");
    await alert("Out of ink");
    await assertGivenBack(user);

    await user.drop("photo.png", await user.page.screenshot());
    await alert(/photo\.png.*no card in this image/);

    user.cut();
    await user.page.reload();
    await alert("Could not list the chats");
    user.mend();
    await user.press("Try again");
    await user.shows(["Who knocks?", "A story", "The end."]);
  });

  it("shows the text of cards and models as text", async (t) => {
    const { page, drop, send, model, shows } = await site.visit(t);
    const script = "<script>window.ran = true</script>";
    const image = '<img src="/x" onerror="window.ran = true">';
    await drop("odd.json", { name: script, first_mes: image });
    await shows([image]);
    assert.equal(await page.locator("h1").innerText(), script);
    assert.equal(await page.locator("nav a .clipped").innerText(), script);

    await send(script);
    (await model.asked()).finish("[run](javascript:window.ran=true) ![map](/map.png)");
    await shows([image, script, "run map"]);
    assert.equal(await page.locator("#root :is(script, img)").count(), 0);
    assert.deepEqual(await page.locator("article a").allInnerTexts(), ["map"]);
    assert.equal(await page.evaluate(() => window.ran), undefined);
  });

  it("fits a phone, light and dark", async (t) => {
    const { page, press, send, model } = await meetIra(t, PHONE);
    await send("w".repeat(200));
    (await model.asked()).finish(`\`\`\`\n${"code ".repeat(50)}\n\`\`\``);
    await page.getByRole("button", { name: "Regenerate" }).waitFor();
    for (const frame of ["html", ".scroller"]) {
      assert.equal(await page.locator(frame).evaluate((it) => it.scrollWidth), PHONE.viewport.width);
    }

    const chat = page.getByRole("link", { name: "Ira" });
    assert.equal(await chat.isVisible(), false);
    await press("Chats");
    await chat.click();
    await chat.waitFor({ state: "hidden" });

    for (const [colorScheme, isLight] of Object.entries({ light: true, dark: false })) {
      await page.emulateMedia({ colorScheme });
      const background = await page.locator("html").evaluate((it) => getComputedStyle(it).backgroundColor);
      assert.equal(Number(background.match(/\d+/)) > 128, isLight);
    }
  });
});
