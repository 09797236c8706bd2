// @ts-check
// Prints the Khronos validator's report on a glTF file.
const { readFileSync } = require("node:fs");

/** @type {{ validateBytes(bytes: Uint8Array): Promise<object> }} */
const validator = require("../../target/peers/node_modules/gltf-validator");

validator.validateBytes(new Uint8Array(readFileSync(process.argv[2]))).then((report) => console.log(JSON.stringify(report)));
