/** Tensors, models, tensor files and serving. The runtimes plug in as services. */
module dev.tenon {
    requires static transitive java.desktop;
    requires static org.jetbrains.annotations;
    requires com.google.gson;
    requires jdk.jfr;

    exports dev.tenon;
    exports dev.tenon.image;
    exports dev.tenon.io;
    exports dev.tenon.pass;
    exports dev.tenon.serving;
    exports dev.tenon.batch;
    exports dev.tenon.files;
    exports dev.tenon.scheduler;
    exports dev.tenon.spi;
    exports dev.tenon.storage;
    exports dev.tenon.support;

    uses dev.tenon.Backend;

    provides dev.tenon.Backend with
            dev.tenon.isolation.IsolationBackend;
}
