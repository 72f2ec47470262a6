package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.Backend.Executable;
import dev.tenon.Backend.StateAccess;
import dev.tenon.support.Lifetime;
import dev.tenon.support.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jetbrains.annotations.Nullable;

/** The functions of one model or session, and the lock on their shared state. Thread-safe. */
final class FunctionTable {
    private static final List<String> DEFAULT_NAMES = List.of("serving_default", "forward");

    private final String owner;
    private final Lifetime lifetime;
    private final ReadWriteLock stateLock = new ReentrantReadWriteLock(true);
    private final Map<String, ModelFunction> functions = new LinkedHashMap<>();
    final @Nullable ModelFunction defaultFunction;

    /** {@code isSession} locks every call, because {@link Session#reset} writes too. */
    FunctionTable(
            String modelName,
            List<? extends Executable> executables,
            Lifetime lifetime,
            int maxThreads,
            boolean isSession) {
        this.owner = "Model " + modelName;
        this.lifetime = lifetime;
        boolean hasWriter = executables.stream().anyMatch(executable -> executable.stateAccess() == StateAccess.WRITE);
        for (Executable executable : executables) {
            Lock lock = switch (executable.stateAccess()) {
                case WRITE -> stateLock.writeLock();
                case READ -> hasWriter || isSession ? stateLock.readLock() : null;
                case NONE -> isSession ? stateLock.readLock() : null;
            };
            functions.put(
                    executable.signature().name(),
                    new ModelFunction(modelName, executable, lifetime, maxThreads, lock));
        }
        defaultFunction = functions.size() == 1
                ? functions.values().iterator().next()
                : DEFAULT_NAMES.stream()
                        .filter(functions::containsKey)
                        .findFirst()
                        .map(functions::get)
                        .orElse(null);
    }

    List<ModelFunction> getAll() {
        return List.copyOf(functions.values());
    }

    ModelFunction get(String name) {
        lifetime.checkOpen();
        ModelFunction function = functions.get(requireNonNull(name, "name"));
        if (function == null) {
            throw new IllegalArgumentException(owner + ": " + Names.unknown("function", name, functions.keySet()));
        }
        return function;
    }

    ModelFunction getDefault() {
        lifetime.checkOpen();
        if (defaultFunction == null) {
            throw new IllegalArgumentException(
                    owner + " has no default function; choose one of " + Names.list(functions.keySet()));
        }
        return defaultFunction;
    }

    /** Runs {@code action} while no call is running. */
    void runExclusively(Runnable action) {
        lifetime.acquire();
        stateLock.writeLock().lock();
        try {
            action.run();
        } finally {
            stateLock.writeLock().unlock();
            lifetime.release();
        }
    }
}
