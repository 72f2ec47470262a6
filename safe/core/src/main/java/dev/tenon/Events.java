package dev.tenon;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jetbrains.annotations.Nullable;

/** Flight Recorder events. Until a recording has started, not even their classes are loaded. */
final class Events {
    private Events() {}

    static @Nullable Load startLoad() {
        return FlightRecorder.isInitialized() ? new Load() : null;
    }

    static @Nullable Call startCall() {
        return FlightRecorder.isInitialized() ? new Call() : null;
    }

    @Name("dev.tenon.Load")
    @Label("Model Load")
    @Category("Tenon")
    static final class Load extends Event {
        @Label("Model")
        String model = "";

        @Label("Succeeded")
        boolean succeeded;

        Load() {
            begin();
        }

        void finish(String model, boolean succeeded) {
            this.model = model;
            this.succeeded = succeeded;
            commit();
        }
    }

    @Name("dev.tenon.Call")
    @Label("Model Call")
    @Category("Tenon")
    @StackTrace(false)
    static final class Call extends Event {
        @Label("Model")
        String model = "";

        @Label("Function")
        String function = "";

        @Label("Succeeded")
        boolean succeeded;

        Call() {
            begin();
        }

        void finish(String model, String function, boolean succeeded) {
            this.model = model;
            this.function = function;
            this.succeeded = succeeded;
            commit();
        }
    }
}
