package dev.tenon.benchmarks.report;

import dev.tenon.support.Host;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code samples/benchmarks/run}. */
@Command(
        name = "run",
        description = "Runs the benchmarks and writes their figures into the manual.",
        mixinStandardHelpOptions = true)
@SuppressWarnings("NullAway.Init") // picocli fills the fields
public final class Suite implements Callable<Integer> {
    private enum Section {
        REAL,
        UNSEEN,
        SMALL,
        BUSY,
        BFLOAT16,
        STARTUP,
        OTHER,
        LOAD
    }

    @Parameters(description = "the directory of the models; see docs/performance.md")
    private Path models;

    @Option(names = "--docs", required = true, hidden = true)
    private Path docs;

    @Option(names = "--only", split = ",", description = "some of: ${COMPLETION-CANDIDATES}")
    private List<Section> selectedSections = List.of(Section.values());

    @Option(
            names = "--models",
            split = ",",
            description = "the models to measure in real, unseen and small (default: all)")
    private List<String> selectedModels = List.of();

    @Option(
            names = "--iteration-millis",
            description = "the length of one round or JMH iteration (default: ${DEFAULT-VALUE})")
    private long iterationMillis = 300;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Suite())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        System.setProperty("models", models.toString());
        Jmh jmh = new Jmh(models, Duration.ofMillis(iterationMillis));
        Page page = new Page(docs.resolve("performance.md"));
        ModelSections sections =
                new ModelSections(jmh, docs, model -> selectedModels.isEmpty() || selectedModels.contains(model));
        for (Section section : selectedSections) {
            try (ProcessSections processes = new ProcessSections(jmh)) {
                switch (section) {
                    case REAL -> sections.fillRealSize(page);
                    case UNSEEN -> sections.fillUnseen(page);
                    case SMALL -> sections.fillSmall(page);
                    case BUSY -> {
                        page.fill(
                                "busy", BusySection.measure(BusySection.MODELS).toString());
                        page.fill(
                                "overload",
                                OverloadSection.measure(OverloadSection.MODELS).toString());
                    }
                    case BFLOAT16 -> {
                        if (Host.hasBfloat16()) {
                            System.out.println(processes.bfloat16());
                        } else {
                            System.out.println("This CPU has no bfloat16 instructions.");
                        }
                    }
                    case STARTUP -> System.out.println(processes.startUp());
                    case OTHER ->
                        page.fill("other", OtherSection.table(jmh.others()).toString());
                    case LOAD -> {
                        for (Rivalry rivalry : Rivalry.ALL) {
                            System.out.println(LoadSection.measure(rivalry, jmh));
                        }
                    }
                }
            }
        }
        return 0;
    }
}
