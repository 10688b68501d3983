package dev.semel.servlet.internal.form;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.RefusedException;
import dev.semel.Semel;
import java.time.Duration;

/**
 * The signing secret of an application that has configured none. Making it is itself an operation that runs once, so all
 * nodes agree on it. A store that forgets which tokens were used forgets this too, and those tokens die with it.
 */
final class StoredSecret {
    private static final Duration FOR_EVER = Duration.ofDays(99 * 365);

    private StoredSecret() {}

    static String in(Semel semel) {
        try {
            return semel.operation("form-secret", Codec.string())
                    .retention(FOR_EVER)
                    .waitFor(Duration.ofMinutes(1))
                    .whenInDoubt(Doubt.rerunWithin(FOR_EVER))
                    .build()
                    .run(Call.of("1").withoutTenant(), attempt -> TokenSigner.randomText(32));
        } catch (RefusedException e) {
            throw new IllegalStateException(
                    "Forms have no secret, and the store did not give one. Start the store, or configure a secret. "
                            + e.getMessage(),
                    e);
        }
    }
}
