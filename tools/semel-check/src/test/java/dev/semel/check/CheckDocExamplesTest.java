package dev.semel.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.Test;

class CheckDocExamplesTest {
    @Test
    void aTestAssertsOnTheReport() throws IOException {
        try (Payments payments = new Payments(Payments.Fault.NONE)) {
            URI base = payments.server.url("/");
            String alice = Payments.ALICE;
            String bob = Payments.BOB;

            IdempotencyCheck.builder(base.resolve("/payments"))
                    .header("Content-Type", "application/json")
                    .header("Authorization", alice)
                    .body("{\"amount\":100}")
                    .otherUserHeader("Authorization", bob)
                    .effects(base.resolve("/count"))
                    .build()
                    .run()
                    .assertPassed();

            assertThat(payments.charges).hasValue(15);
        }
    }
}
