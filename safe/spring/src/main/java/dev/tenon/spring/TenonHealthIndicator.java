package dev.tenon.spring;

import dev.tenon.Tenon;
import dev.tenon.Usage;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

/** Up while every configured model is open. It runs no model. */
record TenonHealthIndicator(ConfiguredModels models) implements HealthIndicator {
    @Override
    public Health health() {
        Map<String, String> states = new LinkedHashMap<>();
        models.checkModels().forEach((name, isOpen) -> states.put(name, isOpen ? "open" : "closed"));
        Usage usage = Tenon.usage();
        return Health.status(states.containsValue("closed") ? Status.DOWN : Status.UP)
                .withDetail("models", states)
                .withDetail("callsInFlight", usage.callsInFlight())
                .withDetail("nativeBytes", usage.nativeBytes())
                .withDetail("workerRestarts", Tenon.getWorkerRestartCount())
                .build();
    }
}
