package dev.tenon.integration.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Model;
import dev.tenon.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A worker is private to its user, and nothing of it outlives the application. */
class CleanupTest {
    @Test
    void aWorkerIsPrivateAndEndsWithAKilledApplication() throws IOException {
        try (ChildJvm.Running child = ChildJvm.of(Application.class)
                .arguments(FaultCase.getPath("torch"), "loop")
                .environment("JAVA_TOOL_OPTIONS", "-Xss2m")
                .start()) {
            child.awaitOutput(Application.SUCCESS_MESSAGE);
            ProcessHandle application = child.process().toHandle();
            Path temporaryDirectory = child.scratch().resolve("tmp");
            ProcessHandle worker = Workers.findAll(application).getFirst();
            List<Path> directories = Workers.findDirectories(application, temporaryDirectory);
            assertThat(directories).hasSize(2);
            for (Path directory : directories) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
                        .isEqualTo("rwx------");
            }
            assertThat(Files.readString(Path.of("/proc/" + worker.pid() + "/environ")))
                    .doesNotContain("JAVA_TOOL_OPTIONS");
            assertOnlyUnixSockets(worker);
            Workers.waitForCpuTime(worker, Duration.ofMillis(200));

            application.destroyForcibly();

            Workers.waitUntil("the worker has ended", () -> Workers.hasEnded(worker));
            assertThat(directories)
                    .allSatisfy(directory -> assertThat(directory).doesNotExist());
            assertThat(temporaryDirectory).isEmptyDirectory();
        }
    }

    /** As after a kill of both processes at once: the lock file is there, and nothing holds it. */
    @Test
    void anAbandonedDirectoryIsDeletedByTheNextLoad(@TempDir Path temporaryDirectory) throws IOException {
        Path abandoned = Files.createDirectory(temporaryDirectory.resolve("tenon-worker-0-1"));
        Files.createFile(abandoned.resolve("lock"));
        Files.createFile(abandoned.resolve("model"));
        try (Model model = Model.load(FaultCase.getPath("torch/model.pt"), Workers.ISOLATED)) {
            ChildJvm.of(Application.class)
                    .flags("-Djava.io.tmpdir=" + temporaryDirectory)
                    .arguments(FaultCase.getPath("torch"), "exit")
                    .run()
                    .assertSuccess();

            assertThat(temporaryDirectory).isEmptyDirectory();
            assertThat(Workers.findOwnDirectories()).hasSize(2);
            FaultCase.read("torch/forward").assertWorks(model.defaultFunction());
        }
    }

    private static void assertOnlyUnixSockets(ProcessHandle worker) throws IOException {
        List<String> inodes = new ArrayList<>();
        for (Path descriptor : Workers.listDirectory(Path.of("/proc/" + worker.pid() + "/fd"))) {
            try {
                String target = Files.readSymbolicLink(descriptor).toString();
                if (target.startsWith("socket:")) {
                    inodes.add(target.replaceAll("\\D", ""));
                }
            } catch (NoSuchFileException _) {
                // It was closed meanwhile.
            }
        }
        assertThat(inodes).isNotEmpty();
        assertThat(Files.readString(Path.of("/proc/net/unix")).split("\\s+")).containsAll(inodes);
    }
}
