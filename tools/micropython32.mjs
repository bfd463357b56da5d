// Runs a script on MicroPython's 32-bit WebAssembly build. tools/toolchain.py makes the command line.
//
// The script sees the host's files under their own paths; what it writes stays in memory.
// The build has no native emitter, so viper and native functions run as bytecode.
//
// The build collects garbage only while no Python code is running, and grows its heap meanwhile.
// A script that weighs objects therefore leaves a generator in its global `between_collections`:
// each `yield` in it is a full collection.
//
// An exception that leaves the script while the heap is locked hangs the build: unlock in `finally`.

import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [build, heapBytes, importPath, script, ...args] = process.argv.slice(2);
const { loadMicroPython } = await import(pathToFileURL(build));
const mp = await loadMicroPython({ heapsize: Number(heapBytes) });

function hostFile(file) {
  const bytes = fs.readFileSync(file);
  if (!file.endsWith(".py")) return bytes;
  return Buffer.from(bytes.toString().replace(/^ *@micropython\.(viper|native)\b.*$/gm, ""));
}

// Every folder in memory shares these operations. A name that is missing there is fetched from the host.
const folders = mp.FS.root.node_ops;
const { lookup, readdir } = folders;
const hostStat = (file) => fs.statSync(file, { throwIfNoEntry: false });

folders.lookup = (parent, name) => {
  const file = path.join(mp.FS.getPath(parent), name);
  const stat = hostStat(file);
  if (!stat?.isFile() && !stat?.isDirectory()) return lookup(parent, name);
  const node = folders.mknod(parent, name, stat.mode | 0o600, 0);
  if (stat.isFile()) mp.FS.writeFile(file, hostFile(file));
  return node;
};

folders.readdir = (node) => {
  const folder = mp.FS.getPath(node);
  return [...new Set([...readdir(node), ...(hostStat(folder) ? fs.readdirSync(folder) : [])])];
};

const main = path.resolve(script);
mp.FS.chdir(process.cwd());
try {
  mp.runPython(`
import sys
sys.argv[:] = ${JSON.stringify([script, ...args])}
sys.path[:] = ${JSON.stringify([path.dirname(main), ...importPath.split(path.delimiter), ".frozen"])}
__file__ = ${JSON.stringify(main)}
between_collections = iter(())
execfile(__file__)`);
  do {
    mp.runPython("__import__('gc').collect()");
    mp.runPython("finished = next(between_collections, True)");
  } while (!mp.globals.get("finished"));
} catch (error) {
  const exit = error.type === "SystemExit" && error.message.match(/SystemExit: ?(\d*)\s*$/);
  if (!exit) console.error(error.message ?? error);
  process.exitCode = exit ? Number(exit[1]) : 1;
}
