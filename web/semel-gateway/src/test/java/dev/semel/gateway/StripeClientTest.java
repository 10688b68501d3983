package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.stripe.Stripe;
import com.stripe.StripeClient;
import com.stripe.exception.StripeException;
import com.stripe.model.Charge;
import com.stripe.net.RequestOptions;
import com.stripe.param.ChargeCreateParams;
import dev.semel.testing.http.Reply;
import dev.semel.testkit.Relay;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Stripe's own client, retrying as it does in production, against a service that charges on every request. */
class StripeClientTest extends GatewayFixture {
    private Relay relay;

    @BeforeAll
    static void sendNoTelemetry() {
        Stripe.enableTelemetry = false;
    }

    @Test
    void aLostResponseCostsOneCharge() throws Exception {
        release.countDown();
        StripeClient stripe = clientOfANaiveService(TIMEOUT);
        Future<Void> lost = relay.dropNextReply();

        Charge charge = stripe.v1().charges().create(charge(500));
        assertThat(lost).isDone();
        assertThat(charge.getId()).isEqualTo("ch_1");
        assertThat(charge.getLastResponse().headers().firstValue("Idempotent-Replayed"))
                .contains("true");
        assertThat(arrivals).hasSize(1);
    }

    @Test
    void aSlowFirstAttemptCostsOneCharge() throws Exception {
        StripeClient stripe = clientOfANaiveService(Duration.ofMillis(700));
        FutureTask<Charge> charge = new FutureTask<>(() -> stripe.v1().charges().create(charge(500)));
        new Thread(charge).start();
        until(() -> arrivals.size() == 1 && refusals.get() > 0);

        release.countDown();
        assertThat(charge.get().getId()).isEqualTo("ch_1");
        assertThat(arrivals).hasSize(1);
    }

    @Test
    void aReusedKeyIsAnErrorWithSemelsCode() throws Exception {
        release.countDown();
        StripeClient stripe = clientOfANaiveService(TIMEOUT);
        RequestOptions sameKey = RequestOptions.builder().setIdempotencyKey("k").build();
        stripe.v1().charges().create(charge(500), sameKey);

        assertThatThrownBy(() -> stripe.v1().charges().create(charge(600), sameKey))
                .isInstanceOfSatisfying(StripeException.class, refusal -> {
                    assertThat(refusal.getStatusCode()).isEqualTo(422);
                    assertThat(refusal.getStripeError().getCode()).isEqualTo("key-reused");
                });
    }

    private StripeClient clientOfANaiveService(Duration readTimeout) throws Exception {
        start(serve(request -> {
            String id = "ch_" + arrivals.size();
            release.await();
            return Reply.of(200, "{\"id\":\"" + id + "\",\"object\":\"charge\"}")
                    .with("Content-Type", "application/json");
        }));
        relay = closing(Relay.to("127.0.0.1", gateway.port()));
        String loopback = "http://127.0.0.1:" + relay.port();
        return StripeClient.builder()
                .setApiKey("not-a-real-key")
                .setApiBase(loopback)
                .setConnectBase(loopback)
                .setFilesBase(loopback)
                .setMeterEventsBase(loopback)
                .setMaxNetworkRetries(10)
                .setReadTimeout((int) readTimeout.toMillis())
                .build();
    }

    private static ChargeCreateParams charge(long amount) {
        return ChargeCreateParams.builder().setAmount(amount).setCurrency("eur").build();
    }
}
