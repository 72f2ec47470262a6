/** Reads and writes Tenon's tensors with Jackson 3. */
module dev.tenon.jackson {
    requires transitive dev.tenon;
    requires transitive tools.jackson.databind;
    requires static org.jetbrains.annotations;

    provides tools.jackson.databind.JacksonModule with
            dev.tenon.jackson.TenonModule;

    exports dev.tenon.jackson;
}
