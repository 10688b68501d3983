package dev.semel.spring.internal.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.spring.Idempotent;
import java.net.URI;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.ResponseEntity;
import org.springframework.web.method.HandlerMethod;

class RepeatableHandlersTest {
    record Cart(String id, long cents) {}

    static class Form {
        String id = "";

        public String getId() {
            return id;
        }
    }

    static class Service {
        final List<String> sent = new ArrayList<>();

        @Idempotent(name = "durable", key = "#cart.id", durable = true)
        public String pay(Cart cart) {
            sent.add(cart.id());
            return "paid";
        }

        @Idempotent(name = "leased", key = "#id")
        public void pay(String id) {}

        public String payLater(Cart cart) {
            return pay(cart);
        }

        public boolean sendMail() {
            return sent.add("mail");
        }
    }

    static class Base {
        final Service service = new Service();

        public String inherited(Cart cart) {
            return service.pay(cart);
        }
    }

    static class Repeatable extends Base {
        private static final Logger log = LoggerFactory.getLogger(Repeatable.class);

        public ResponseEntity<Map<String, String>> buildsValues(Form form, Principal user) {
            log.info("{} pays {} for {}", user.getName(), 5, form.getId());
            String receipt = service.pay(cartOf(form));
            return ResponseEntity.created(URI.create("/orders/" + form.getId())).body(Map.of("receipt", receipt));
        }

        @Idempotent(name = "direct", key = "#id", durable = true)
        public void isDurable(String id) {
            service.sent.add(id);
        }

        private static Cart cartOf(Form form) {
            return new Cart(form.getId(), 5);
        }
    }

    static class NotRepeatable {
        final Service service = new Service();
        int orders;

        public String noDurableCall(Cart cart) {
            return cart.id();
        }

        public String effectBefore(Cart cart) {
            service.sent.add(cart.id());
            return service.pay(cart);
        }

        public void effectAfter(Cart cart, Runnable effect) {
            service.pay(cart);
            effect.run();
        }

        public String effectThatLooksLikeAGetter(Cart cart) {
            return service.sendMail() + service.pay(cart);
        }

        public String getterOfAnInterface(Cart cart, Callable<String> effect) throws Exception {
            return effect.call() + service.pay(cart);
        }

        public String fieldWrite(Cart cart) {
            orders++;
            return service.pay(cart);
        }

        public void overloadThatIsNotDurable(Cart cart) {
            service.pay(cart.id());
        }

        public String methodThatMayHaveAdvice(Cart cart) {
            return service.payLater(cart);
        }

        public Callable<String> lambda(Cart cart) {
            service.pay(cart);
            return () -> "sent " + service.sendMail();
        }
    }

    @Test
    void aHandlerThatOnlyDoesDurableWorkMayRunAgain() {
        assertThat(handlersOf(new Repeatable())).hasSize(3).allMatch(RepeatableHandlers::includes);
    }

    @Test
    void anyOtherMayHaveAnEffect() {
        assertThat(handlersOf(new NotRepeatable())).hasSize(9).noneMatch(RepeatableHandlers::includes);
    }

    private static List<HandlerMethod> handlersOf(Object controller) {
        return Arrays.stream(controller.getClass().getMethods())
                .filter(method -> method.getDeclaringClass() != Object.class)
                .map(method -> new HandlerMethod(controller, method))
                .toList();
    }
}
