// Installs the lock file's packages once for all clones, and links a node_modules to them.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

export const webFolder = path.dirname(import.meta.dirname);

/** Fills a folder beside `folder` and then renames it, so that no build sees half of one. */
function install(folder: string): void {
  console.error(`Installing into ${folder}`);
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  const staging = fs.mkdtempSync(`${folder}.`);
  try {
    for (const name of ["package.json", "package-lock.json", ".npmrc"]) {
      fs.copyFileSync(path.join(webFolder, name), path.join(staging, name));
    }
    const npm = spawnSync("npm", ["ci", "--include=dev", "--loglevel=error"], {
      cwd: staging,
      stdio: ["ignore", "ignore", "inherit"],
    });
    if (npm.status !== 0) {
      throw new Error("npm could not install the console's packages", { cause: npm.error });
    }
    fs.renameSync(staging, folder);
  } catch (error) {
    const anotherBuildWon = fs.existsSync(folder);
    if (!anotherBuildWon) throw error;
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Links `project`/node_modules. The packages go under `BERGY_CACHE`, or else under `fallback`. */
export function linkModules(project: string, fallback: string): void {
  const lock = fs.readFileSync(path.join(webFolder, "package-lock.json"));
  const digest = createHash("sha256").update(lock).digest("hex").slice(0, 12);
  const folder = path.resolve(process.env.BERGY_CACHE || fallback, `web-${digest}`);
  if (!fs.existsSync(folder)) install(folder);

  const link = path.join(project, "node_modules");
  const target = path.join(folder, "node_modules");
  const existing = fs.lstatSync(link, { throwIfNoEntry: false });
  if (existing?.isSymbolicLink()) {
    if (fs.readlinkSync(link) === target) return;
    fs.unlinkSync(link);
  }
  fs.rmSync(link, { recursive: true, force: true });
  fs.symlinkSync(target, link);
}

if (import.meta.main) linkModules(webFolder, path.join(webFolder, "../build"));
