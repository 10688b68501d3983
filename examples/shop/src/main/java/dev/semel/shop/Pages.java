package dev.semel.shop;

import dev.semel.shop.bank.Bank;
import jakarta.validation.Valid;
import java.util.Optional;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** The shop in a browser. */
@Controller
class Pages {
    private final Orders orders;
    private final Payments payments;
    private final PaymentCollector collector;
    private final Bank bank;

    Pages(Orders orders, Payments payments, PaymentCollector collector, Bank bank) {
        this.orders = orders;
        this.payments = payments;
        this.collector = collector;
        this.bank = bank;
    }

    @ModelAttribute("products")
    Product[] products() {
        return Product.values();
    }

    @GetMapping("/")
    String shop(Model model) {
        model.addAttribute(new Cart("", Product.HOUSE, 1));
        return "shop";
    }

    /**
     * Runs once for each form that was shown. A failed validation does not count, and a duplicate gets this redirect.
     */
    @PostMapping("/checkout")
    String checkOut(@Valid Cart cart, BindingResult validation) {
        if (validation.hasErrors()) {
            return "shop";
        }
        Order order = orders.place(cart, /* billed= */ true);
        collector.collect(order);
        return "redirect:/orders/" + order.id();
    }

    @GetMapping("/orders/{id}")
    String order(@PathVariable long id, Model model) {
        Order order = orders.find(id).orElseThrow(NoSuchOrder::new);
        model.addAttribute(order);
        model.addAttribute("refresh", order.awaitsPayment());
        model.addAttribute("inDoubt", payments.inDoubt());
        model.addAttribute("losesResponses", bank.losesResponses());
        return "order";
    }

    @GetMapping("/orders")
    String orders(Model model) {
        model.addAttribute("orders", orders.latest());
        model.addAttribute("inDoubt", payments.inDoubt());
        return "orders";
    }

    @GetMapping("/bank")
    String bank(Model model) {
        model.addAttribute("charges", bank.latestCharges());
        model.addAttribute("losesResponses", bank.losesResponses());
        return "bank";
    }

    /** Setting a switch twice does no harm, so this form needs no token. */
    @PostMapping("/bank")
    String setSwitch(@RequestParam boolean losesResponses, @RequestParam Optional<Long> order) {
        bank.loseResponses(losesResponses);
        return "redirect:" + order.map(id -> "/orders/" + id).orElse("/bank");
    }
}
