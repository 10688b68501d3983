package dev.semel.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class CausesTest {
    private final Throwable inner = new IOException();
    private final Throwable middle = new IllegalStateException(inner);
    private final Throwable outer = new CompletionException(new CompletionException(middle));

    @Test
    void theChainGoesFromTheExceptionToItsRoot() {
        assertThat(Causes.chain(middle)).containsExactly(middle, inner);
        assertThat(Causes.chain(null)).isEmpty();
        assertThat(Causes.root(outer)).isSameAs(inner);
        assertThat(Causes.root(inner)).isSameAs(inner);
    }

    @Test
    void aCycleOfCausesEnds() {
        inner.initCause(middle);

        assertThat(Causes.chain(middle).distinct()).containsExactly(middle, inner);
        assertThat(Causes.root(middle)).isIn(middle, inner);
    }

    @Test
    void onlyCompletionExceptionsAreUnwrapped() {
        Throwable empty = new CompletionException(null);

        assertThat(Causes.unwrap(outer)).isSameAs(middle);
        assertThat(Causes.unwrap(empty)).isSameAs(empty);
    }

    @Test
    void aWrapperWithNoCauseIsReturnedItself() {
        assertThat(Causes.causeOrSelf(middle)).isSameAs(inner);
        assertThat(Causes.causeOrSelf(inner)).isSameAs(inner);
    }
}
