/** Kotlin operators, builders and suspending calls for Tenon. */
module dev.tenon.kotlin {
    requires transitive dev.tenon;
    requires transitive kotlin.stdlib;
    requires kotlinx.coroutines.core;
    requires static dev.tenon.text;
    requires static dev.tenon.torch;
    requires static org.jetbrains.annotations;

    exports dev.tenon.kotlin;
}
