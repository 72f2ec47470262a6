/** The executor that the back ends share. It is not for applications, and may change in any release. */
@SuppressWarnings("module") // the modules that it exports to are built after it
module dev.tenon.executor {
    requires transitive dev.tenon;
    requires static org.jetbrains.annotations;

    exports dev.tenon.executor to
            dev.tenon.tensorflow,
            dev.tenon.torch;
    exports dev.tenon.executor.expression to
            dev.tenon.tensorflow,
            dev.tenon.torch;
    exports dev.tenon.executor.graph to
            dev.tenon.tensorflow,
            dev.tenon.torch;
}
