@plain @a.b(1) @(list[0]) class Decorated {}
