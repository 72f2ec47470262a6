package dev.tenon;

import dev.tenon.support.Checks;
import dev.tenon.support.Lifetime;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/** The back ends on the class path or module path. */
final class Backends {
    /** A service file that can't be read would be reported again for ever. */
    private static final int MAX_FAILURE_COUNT = 100;

    static final List<Backend> ALL = discover();

    private Backends() {}

    static Optional<Backend> find(ModelFormat format) {
        Checks.requireNonNull(format, "format");
        return ALL.stream()
                .filter(backend -> backend.formats().contains(format))
                .findFirst();
    }

    static TenonException createMissingError(ModelFormat format) {
        return new TenonException(
                ErrorCode.RUNTIME_UNAVAILABLE,
                "the runtime for " + format + " is not on the class path; add " + format.describeDependency());
    }

    /**
     * The service file of each of Tenon's back ends lists all of them, so that a shaded jar works whichever copy it
     * keeps. The entries of absent modules are therefore skipped.
     */
    private static List<Backend> discover() {
        List<Backend> backends = new ArrayList<>();
        Iterator<Backend> providers = ServiceLoader.load(Backend.class, Backend.class.getClassLoader())
                .iterator();
        for (int failureCount = 0; failureCount < MAX_FAILURE_COUNT; failureCount++) {
            try {
                providers.forEachRemaining(backends::add);
                break;
            } catch (ServiceConfigurationError e) {
                if (e.getCause() != null) {
                    Lifetime.logger().log(Level.WARNING, "A back end could not be created", e);
                }
            }
        }
        return List.copyOf(backends);
    }
}
