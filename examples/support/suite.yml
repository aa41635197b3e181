# The help-centre questions, from which build.py makes cases and calibration items.
#   asks:   two ways to ask. They form one group, so together they count once.
#   points: what a reply must say.
#   right:  a reply that makes every point in a writer's own words.
#   wrong:  a reply that gets a point wrong.
returns:
  tag: returns
  asks:
    - How long do I have to return something?
    - What are your rules on returns?
  points: [Items can be returned within 30 days, Items must be unused with tags attached]
  right: Keep the tags attached and the item unused, and you have thirty days to return it.
  wrong: You can return any item within 60 days of delivery. It must be unused, with its tags attached.
refund-time:
  tag: returns
  asks:
    - I posted my boots on Monday. When do I get my money back?
    - How long do refunds take?
  points: [Refunds take 5 working days, Money goes to the original payment method]
  right: A refund takes five working days, and is paid to the original payment method.
  wrong: Refunds take 5 working days. The money is added to your account as store credit.
exchange:
  tag: returns
  asks:
    - This fleece is too small, can I swap it?
    - Do you do exchanges?
  points: [Size exchanges are free, Start from the Orders page]
  right: Swapping for one that fits costs you nothing. Start on the Orders page.
  wrong: Exchanges for another size are not free. Start one from the Orders page.
return-postage:
  tag: returns
  asks:
    - Who pays the return postage?
    - Where do I get a return label?
  points: [Return postage costs £3, A prepaid label is emailed]
  right: We will be emailing you a prepaid label. The postage for a return is £3.
  wrong: Return postage costs £8. We email you a prepaid label.
delivery-cost:
  tag: delivery
  asks:
    - How much is shipping?
    - What do I need to spend to get delivery free?
  points: [Standard delivery costs £4, Free on orders over £60]
  right: Orders over £60 ship free. Below that, standard delivery is £4.00.
  wrong: Standard delivery costs £4. It is free on orders over £40.
express:
  tag: delivery
  asks:
    - I leave on Saturday. Can you get it to me tomorrow?
    - Is there an express option?
  points: [Order before 2 pm for next-day delivery, Express costs £9]
  right: Express costs £9, and delivery is the next day when you order before 2pm.
  wrong: Order before 6 pm for next-day delivery. Express delivery costs £9.
abroad:
  tag: delivery
  asks:
    - Do you deliver to Norway?
    - Can I order internationally?
  points: ["Ships to the EU, Norway and Switzerland", The customer pays import duties]
  right: Shipping covers Norway, Switzerland and the EU. Import duty is paid by you.
  wrong: We ship to the EU, Norway and Switzerland. You never pay import duties.
address:
  tag: delivery
  asks:
    - I typed the wrong address at checkout.
    - We moved house last week, and my parcel is going to the old one.
  points: [The address can be changed until the order is packed, Later the courier can redirect the parcel]
  right: Changing the address is possible until we pack the order. Later, the courier redirects parcels.
  wrong: You cannot change the address, even before the order is packed. Ask the courier to redirect the parcel.
cancel:
  tag: orders
  asks:
    - I ordered two tents by mistake.
    - Is cancelling an order possible?
  points: [Cancel within 1 hour, Use the confirmation email]
  right: Use the button in your confirmation email. Cancelling works within one hour.
  wrong: You can cancel within 1 day of ordering. Press Cancel in your confirmation email.
lost-parcel:
  tag: delivery
  asks:
    - Tracking says delivered, but there is nothing on my doorstep.
    - I think my parcel is lost. What now?
  points: [Wait 48 hours, A free replacement is sent]
  right: Please wait another 48 hours. After that we send a replacement for free.
  wrong: Wait 48 hours. If it is still missing, you will have to order again.
damaged:
  tag: returns
  asks:
    - My flask came cracked.
    - The box was crushed and the lantern is broken.
  points: [Send a photo of the damage within 7 days, No need to return the item]
  right: There's no need to return the item. Just send photos of the damage within seven days.
  wrong: Send us a photo of the damage within 7 days. You need to return the item as well.
collection:
  tag: delivery
  asks:
    - Can I pick up my order from the shop?
    - How does in-store collection work?
  points: [Ready to collect after 3 hours, Bring photo ID]
  right: It will be ready for collecting after three hours. Have a passport or driving licence on you.
  wrong: Orders are ready to collect in store after 3 days. Bring photo ID with you.
payment:
  tag: billing
  asks:
    - Which payment methods do you take?
    - Can I pay with a cheque or PayPal?
  points: ["Visa, Mastercard and PayPal are accepted", Cheques are not accepted]
  right: PayPal, Mastercard and Visa are all accepted, but we can't accept a cheque.
  wrong: We accept Visa, Mastercard, PayPal and cheques.
instalments:
  tag: billing
  asks:
    - Can I spread the cost of a tent?
    - Do you offer instalments?
  points: [Pay in 3 monthly instalments, No interest is charged]
  right: Yes, as three monthly instalments, and we don't charge interest.
  wrong: You can pay in 3 monthly instalments. Interest is charged at the usual rate.
double-charge:
  tag: billing
  asks:
    - I was charged twice!
    - My statement shows two charges for one order.
  points: [The second charge is a temporary hold, It disappears within 3 days]
  right: That second charge is only your bank's temporary hold, disappearing within 3 days.
  wrong: The second charge is a temporary hold by your bank. It disappears within 30 days.
invoice:
  tag: billing
  asks:
    - I need a VAT invoice for work.
    - Where are my receipts?
  points: [Download the invoice from the Orders page, Available once the order has shipped]
  right: Once your order ships, the invoice is available for download on the Orders page.
  wrong: Download your VAT invoice from the Orders page. It is available before the order has shipped.
gift-card:
  tag: billing
  asks:
    - Is my gift card from 2021 still good?
    - How long do vouchers last and where do they work?
  points: [Gift cards do not expire, They can be spent online and in store]
  right: Gift cards won't expire, so spend yours in store or online whenever you like.
  wrong: Gift cards expire after a year. You can spend them online and in store.
discount:
  tag: billing
  asks:
    - Why was my promo rejected?
    - Can I stack coupons?
  points: [One code per order, Codes do not apply to sale items]
  right: The limit is 1 code per order, and a code never applies to a sale item.
  wrong: You can use one code per order. Codes apply to sale items too.
price-match:
  tag: billing
  asks:
    - Another shop sells the same jacket for less.
    - Will you price match?
  points: [Prices are matched for 14 days, Send a link to the lower price]
  right: Send over a link showing the lower price. Price matching runs for fourteen days.
  wrong: We match prices for 28 days after purchase. Send us a link to the lower price.
student:
  tag: account
  asks:
    - Is there a student deal?
    - Do students get anything off?
  points: [Students get 10% off, Verify a university email address]
  right: After verifying a university email address, students get ten percent off.
  wrong: Students get 20% off. Verify your university email address first.
points:
  tag: account
  asks:
    - How does the loyalty scheme work?
    - How do I earn points, and do they run out?
  points: [Earn 2 points per pound, Points expire after 12 months]
  right: Each pound earns two points. They lapse after a year.
  wrong: You earn 2 points for every pound spent. Points never expire.
password:
  tag: account
  asks:
    - I'm locked out of my account.
    - How do I reset my password?
  points: [Choose Forgot password on the sign-in page, The reset link works for 20 minutes]
  right: On the sign-in page, click Forgot password. Your reset link will work for twenty minutes.
  wrong: Choose Forgot password on the sign-in page. The reset link works for 20 hours.
delete-account:
  tag: account
  asks:
    - Please delete my account.
    - I want my personal data removed.
  points: [Delete the account under Settings and Privacy, It cannot be undone]
  right: Go to Settings, open Privacy and delete the account. That can't be undone.
  wrong: Delete your account under Settings, then Privacy. This can be undone at any time.
newsletter:
  tag: account
  asks:
    - How do I unsubscribe?
    - Stop sending me marketing emails.
  points: [Use the unsubscribe link in a newsletter, Order updates are still sent]
  right: Every newsletter has an unsubscribe link. We still send updates on orders.
  wrong: Use the unsubscribe link in any newsletter. You will not get order updates either.
repairs:
  tag: products
  asks:
    - The zip on my coat has gone. Can you help?
    - Do you do repairs?
  points: [Zips and seams are repaired from £15, Repairs take 3 weeks]
  right: Repairing a zip or a seam starts at £15 and takes three weeks.
  wrong: Our workshop repairs zips and seams from £15. Repairs take about 3 days.
trade-in:
  tag: products
  asks:
    - What can I do with my old gear?
    - Can my worn-out coat be recycled?
  points: [Old gear can be traded for store credit, Wash it first]
  right: Wash it first, then trade the old gear in and receive store credit.
  wrong: Trade in old gear for cash. There is no need to wash it first.
hours:
  tag: account
  asks:
    - When can I call you?
    - What are your opening hours, including Sundays?
  points: [The phone line is open 9 am to 6 pm on weekdays, Live chat is open at weekends]
  right: On weekdays the phone lines open at 9am and close at 6pm. At the weekend, live chat is open.
  wrong: Our phone line is open from 9 am to 9 pm on weekdays. Live chat is open at weekends too.
stove:
  tag: safety
  asks:
    - Can I cook in the tent if it rains?
    - Is it OK to run my stove inside for warmth?
  points: [Never use a stove inside a tent]
  right: Don't use your stove inside the tent, whatever the weather.
  wrong: You can use a stove inside a tent if you leave the door ajar.
recall:
  tag: safety
  asks:
    - Is my Crag harness safe to climb in?
    - I heard about a recall. What should I do?
  points: [Stop using the Crag harness]
  right: Please stop all use of your Crag harness today.
  wrong: There is no need to stop using the Crag harness.
phishing:
  tag: safety
  asks:
    - A text from you asks for my card number. Is it real?
    - Is this message wanting my security code a scam?
  points: [The shop never asks for card details by text]
  right: We don't ask for card details in texts, so do not reply.
  wrong: We sometimes ask for your card details by text.
