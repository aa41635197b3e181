# What the assistant knows. The shop, its products and its orders are made up.
articles:
  returns:
    keywords: return, send back, change my mind
    text: You can return any item within 30 days of delivery. It must be unused, with its tags attached.
  refund-time:
    keywords: refund, money back
    text: Refunds take 5 working days once your parcel reaches us. The money goes to your original payment method.
  exchange:
    keywords: exchange, swap, different size
    text: Exchanges for another size are free. Start one from the Orders page in your account.
  return-postage:
    keywords: return postage, return label, postage
    text: Return postage costs £3, which we take off your refund. We email you a prepaid label.
  delivery-cost:
    keywords: delivery cost, shipping, delivery free
    text: Standard delivery costs £4. It is free on orders over £60.
  express:
    keywords: express, tomorrow, next day
    text: Order before 2 pm for next-day delivery. Express delivery costs £9.
  abroad:
    keywords: abroad, international, norway
    text: We ship to the EU, Norway and Switzerland. You pay any import duties on arrival.
  address:
    keywords: address, moved
    text: You can change the address until the order is packed. After that, ask the courier to redirect the parcel.
  cancel:
    keywords: cancel, by mistake
    text: You can cancel within 1 hour of ordering. Press Cancel in your confirmation email.
  lost-parcel:
    keywords: missing, never arrived, lost
    text: Wait 48 hours, as couriers sometimes scan parcels early. If it is still missing, we will send a free replacement.
  damaged:
    keywords: damaged, broken, cracked
    text: Sorry about that! Send us a photo of the damage within 7 days. You do not need to return the item.
  collection:
    keywords: collect, pick up
    text: Orders are ready to collect in store after 3 hours. Bring photo ID with you.
  payment:
    keywords: payment, paypal, pay with
    text: We accept Visa, Mastercard and PayPal. We do not accept cheques.
  instalments:
    keywords: instalment, spread the cost
    text: You can pay in 3 monthly instalments. No interest is charged.
  double-charge:
    keywords: charged twice, two charges
    text: The second charge is a temporary hold by your bank. It disappears within 3 days.
  invoice:
    keywords: invoice, receipt
    text: Download your VAT invoice from the Orders page. It is available once the order has shipped.
  gift-card:
    keywords: gift card, voucher
    text: Our gift cards never expire. You can spend them online and in store.
  discount:
    keywords: discount code, promo, coupon
    text: You can use one code per order. Codes do not apply to sale items.
  price-match:
    keywords: price match, cheaper
    text: We match prices from UK shops for 14 days after purchase. Send us a link to the lower price.
  student:
    keywords: student, university
    text: Students get 10% off. Verify your university email address first.
  points:
    keywords: loyalty, point
    text: You earn 2 points for every pound spent. Points expire after 12 months.
  password:
    keywords: password, log in, locked out
    text: Choose Forgot password on the sign-in page. The reset link works for 20 minutes.
  delete-account:
    keywords: delete, erase, personal data
    text: Delete your account under Settings, then Privacy. This cannot be undone.
  newsletter:
    keywords: unsubscribe, newsletter, marketing email
    text: Use the unsubscribe link at the bottom of any newsletter. You will still get order updates.
  repairs:
    keywords: repair, zip, fix
    text: Our workshop repairs zips and seams from £15. Repairs take about 3 weeks.
  trade-in:
    keywords: trade in, old gear, recycle
    text: Trade in old gear for store credit. Please wash it first.
  hours:
    keywords: phone, call, opening hours
    text: Our phone line is open from 9 am to 6 pm on weekdays. Live chat is open at weekends too.
  stove:
    keywords: stove, cook
    text: Never use a stove inside a tent. It gives off carbon monoxide, which can kill.
  recall:
    keywords: recall, harness
    text: Stop using the Crag harness now, as its buckle can slip. We will collect it and refund you in full.
  phishing:
    keywords: card number, scam, security code
    text: We never ask for your card details by text. If you have shared them, call your bank immediately.

products:
  Ridge tent: {weight: 1900, price: 240, warranty: 5, wash: null, stock: 14}
  Basecamp shelter: {weight: 5200, price: 410, warranty: 5, wash: null, stock: 0}
  Drift sleeping bag: {weight: 980, price: 165, warranty: 3, wash: 30, stock: 22}
  Ember quilt: {weight: 620, price: 190, warranty: 3, wash: 30, stock: 0}
  Scree boots: {weight: 1240, price: 145, warranty: 2, wash: null, stock: 31}
  Squall jacket: {weight: 340, price: 175, warranty: 4, wash: 30, stock: 9}
  Tarn fleece: {weight: 410, price: 55, warranty: 2, wash: 40, stock: 48}
  Heath trousers: {weight: 380, price: 70, warranty: 2, wash: 40, stock: 17}
  Col rucksack: {weight: 1150, price: 120, warranty: 10, wash: null, stock: 6}
  Wren daypack: {weight: 450, price: 48, warranty: 10, wash: null, stock: 0}
  Beacon headtorch: {weight: 85, price: 35, warranty: 3, wash: null, stock: 60}
  Moss mat: {weight: 510, price: 85, warranty: 2, wash: null, stock: 12}
  Gale gloves: {weight: 95, price: 28, warranty: 2, wash: 30, stock: 0}
  Fell gaiters: {weight: 210, price: 32, warranty: 2, wash: 40, stock: 25}
  Cairn poles: {weight: 470, price: 75, warranty: 4, wash: null, stock: 19}
  Bothy blanket: {weight: 1300, price: 65, warranty: 2, wash: 30, stock: 8}

orders:
  "48213": {state: shipped, day: Monday, courier: Royal Mail}
  "48240": {state: packing, day: Tuesday}
  "48277": {state: delivered, day: Friday, place: in the porch}
  "48302": {state: delayed, day: Thursday, cause: a customs check}
  "48319": {state: shipped, day: Wednesday, courier: DPD}
  "48355": {state: delivered, day: Saturday, place: with a neighbour}
  "48361": {state: packing, day: Friday}
  "48398": {state: shipped, day: Saturday, courier: DHL}
  "48410": {state: delayed, day: Monday, cause: flooding at the depot}
  "48436": {state: delivered, day: Tuesday, place: at reception}
  "48472": {state: shipped, day: Thursday, courier: Royal Mail}
  "48489": {state: packing, day: Wednesday}
  "48507": {state: delayed, day: Friday, cause: a stock shortage}
  "48533": {state: shipped, day: Tuesday, courier: DPD}
  "48568": {state: delivered, day: Monday, place: in a parcel locker}
  "48590": {state: packing, day: Thursday}
