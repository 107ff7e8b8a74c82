/** Runs before the libraries load, so that they ask for no permission. */
import process from "node:process";

Object.assign(process, { env: {}, browser: true, cwd: () => "" });
