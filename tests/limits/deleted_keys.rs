//! Deleted keys do not count towards the memory limit.

use unsugar::Engine;

use super::MEGABYTE;

#[test]
fn deleted_keys_are_freed() {
    for object in
        ["function () {}", "class {}", "() => {}", "Math.max", "{}", "[]", "Object.prototype", "globalThis"]
    {
        let mut engine = Engine::builder().memory_limit(2 * MEGABYTE).build();
        let code = format!(
            "const object = {object};
            for (let index = 0; index < 100_000; index++) {{
                object['key' + index] = object.last = index;
                delete object['key' + index], delete object.last;
            }}
            Object.hasOwn(object, 'key0')"
        );
        assert!(!engine.eval::<bool>(&code).expect(object), "{object}");
    }
}
