package dev.tenon.integration.serving;

import dev.tenon.Model;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a subclass's tests once on each runtime, with its {@code rows} model loaded. */
@ParameterizedClass
@EnumSource(Fixtures.class)
@Timeout(120)
abstract class OnRowsModel {
    static Model model;

    @Parameter
    Fixtures fixtures;

    @BeforeParameterizedClassInvocation
    static void load(Fixtures fixtures) {
        model = fixtures.rows();
    }

    @AfterParameterizedClassInvocation
    static void close() {
        model.close();
    }
}
