package dev.semel.shop;

import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.Step;
import dev.semel.spring.JsonCodecs;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A database step commits together with its record. An outside step cannot, so it says whom to ask when in doubt. */
@Configuration(proxyBeanMethods = false)
class CheckoutSteps {

    @Bean
    Step.Database<Boolean> reserve(JsonCodecs json) {
        return Step.database("reserve", json.of(Boolean.class));
    }

    @Bean
    Step.Database<Boolean> release(JsonCodecs json) {
        return Step.database("release", json.of(Boolean.class));
    }

    @Bean
    Step.Outside<String> charge(BankResolver bank) {
        return Step.outside("charge", Codec.string()).whenInDoubt(Doubt.ask(bank));
    }

    @Bean
    Step.Outside<String> refund(BankResolver bank) {
        return Step.outside("refund", Codec.string()).whenInDoubt(Doubt.ask(bank));
    }

    @Bean
    Step.Database<Boolean> markPaid(JsonCodecs json) {
        return Step.database("mark-paid", json.of(Boolean.class));
    }
}
