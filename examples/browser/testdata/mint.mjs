// Prints Suids from block servers: node mint.mjs COUNT TOKEN URL...
import { SuidGenerator } from "../suid.mjs";

const [count, token, ...urls] = process.argv.slice(2);
const suids = new SuidGenerator(urls, { token });

// Half are asked for one after another, and half all at once.
/** @type {string[]} */
const ids = [];
while (ids.length < Number(count) / 2) ids.push(await suids.next());
ids.push(...(await Promise.all(ids.map(() => suids.next()))));
console.log(JSON.stringify(ids));
