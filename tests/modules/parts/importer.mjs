export default new Function("specifier", "return import(specifier)");
