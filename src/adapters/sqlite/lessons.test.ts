import Database from "libsql";
import { expect, test } from "vitest";
import { lessonOf, lessonsContract } from "../../core/lessons.fixture.js";
import { sqliteLessons } from "./lessons.js";

lessonsContract(() => sqliteLessons(new Database(":memory:")));

test("a damaged lesson is named as such, and can still be forgotten", async () => {
  const database = new Database(":memory:");
  const lessons = sqliteLessons(database);
  await lessons.put(lessonOf("a"));
  database.exec("UPDATE lessons SET lesson = CAST(x'7bff' AS TEXT)");
  await expect(lessons.get("a")).rejects.toMatchObject({ code: "journal" });
  expect(await lessons.forget("a")).toBe(true);
});
