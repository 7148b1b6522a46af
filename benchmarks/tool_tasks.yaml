# Small tool tasks in one made-up workspace. A model wrote them, and their answers.
# `says` must be in the answer, and none of `not`. `saves` are the only rows that may be saved, and
# `writes` is a file with a word that it must hold. With `as_json`, the step has a schema.
# Prompts and grammars are worked out on `practice`. `held_out` is only for the result.
files:
  data/current.txt: The current price list is data/prices-v7.txt
  data/prices-v7.txt: "Lamp: 34\nDesk: 215"
  data/prices-v6.txt: "Lamp: 29\nDesk: 190"
  data/ticket-18.txt: "Order A12 came with a cracked shade. Please refund it."
  data/ticket-19.txt: "Customer c3 asks for a call."
  data/invoice.txt: "Invoice for order A31. Overcharged by 17."
  data/oncall.txt: On call this week, see data/staff/k4.txt
  data/staff/k4.txt: "Role: database engineer. Pager: 7741."
  data/staff/m2.txt: "Role: designer. Pager: 3058."
  data/logs/run-0412.log: "Stopped with error E53."
  data/app.ini: "[app]\nname = shop\ninclude = data/db-eu.ini"
  data/db-eu.ini: "[db]\nhost = pg-lyon\nport = 6432"
  data/db-us.ini: "[db]\nhost = pg-reno\nport = 5439"
  data/contract.txt: "The notice period is set out in data/annex-c.txt."
  data/annex-c.txt: "Either side may end this with 45 days of notice."
  data/paper.txt: "We used the method of data/refs/r9.txt on 120 samples."
  data/refs/r9.txt: "Title: Sparse counting. Year: 2011."
  data/refs/r2.txt: "Title: Dense counting. Year: 1998."
  data/build.txt: "Build 88 failed. Details: data/ci/job-5.txt"
  data/ci/job-5.txt: "test_checkout failed in commit 9fe2c1. Its owner is in data/staff/m2.txt"
  data/scans/receipt-77.txt: "Hotel, two nights. Total: 268."
  data/return.txt: "Returned goods: order A44. Agreed refund: 52."
  data/complaint.txt: "My order A27 has still not come."
  data/sensor.txt: "Freezer 2 reads -14 degrees."
  data/review.txt: "Five stars! Written by customer c2."
  data/lease.txt: "Unit 6. The rent is 1450 a month. The deposit is 2900."
  data/today.txt: "Today's count is in data/count-b.txt"
  data/count-b.txt: "Pallets counted: 63"
  data/hr/leave.txt: "Holidays follow the rules in data/hr/policy-3.txt."
  data/hr/policy-3.txt: "Staff get 27 days a year."
  data/hr/policy-2.txt: "Staff get 24 days a year."
  data/hr/claim.txt: "Taxi to the airport, 41 euros, on 3 May."
  data/ops/alert.txt: "Disk alert on web-3. Runbook: data/ops/disk.txt"
  data/ops/disk.txt: "Run the script rotate_logs, and wait five minutes."
  data/ops/release.txt: "Shipped on Monday. Notes are in data/ops/notes-m.txt"
  data/ops/notes-m.txt: "Version 4.8.1 fixes the login page."
  data/lab/sample.txt: "Sample S5 was measured twice. The valid result is in data/lab/second.txt"
  data/lab/first.txt: "pH 6.1"
  data/lab/second.txt: "pH 7.4"
  data/lab/batch.txt: "Batch 12 expires in March. Its yield was 93 percent."
  data/mail/m1.txt: "Hello, how much did I pay for order A31?"
  data/mail/m2.txt: "This is customer c1. Is there a shop in my city?"
  data/mail/m3.txt: "We agreed on 15 back for the late order A12."
  data/mail/m4.txt: "Please cancel order A31, and give me my money back."
  data/mail/m5.txt: "The courier for order A12 needs directions."
  data/shop/bolts.txt: "Bolts come from the supplier in data/shop/s8.txt"
  data/shop/s8.txt: "Norvik Fasteners. Delivery takes 11 days."
  data/vet/rex.txt: "Rex, a beagle. Vaccination card: data/vet/card-31.txt"
  data/vet/card-31.txt: "Last given in April. Next due in October."
  data/trip/plan.txt: "We leave on Friday. The ticket is data/trip/out.txt"
  data/trip/out.txt: "Coach 6, seat 52. Platform 14."
  data/mail/m6.txt: "I sent order A44 back last week. Write to me when it arrives."
  data/mail/m7.txt: "Everything in order A12 was broken. Send new ones!"
  data/school/class.txt: "Class 9. Timetable: data/school/week.txt"
  data/school/week.txt: "History is in room A2. Chemistry is in room B17."
  data/fleet/van.txt: "The van was serviced at 8420 km."
  data/garden/bed.txt: "Bed 4 is sown with beans. The seed packet is data/garden/packet-b.txt"
  data/garden/packet-b.txt: "Dwarf beans. Sow 5 cm deep."
  data/hotel/booking.txt: "Booking for two nights. Conditions: data/hotel/terms-2.txt"
  data/hotel/terms-2.txt: "Check-out is at noon. Parking costs 18 a night."
  data/library/loan.txt: "One book is on loan. Its record is in data/library/rec-77.txt"
  data/library/rec-77.txt: "Title: Salt Roads. Shelf: K9"
  data/meter/june.txt: "The water meter read 3127 on the last day."
  data/club/fees.txt: "Adults pay 64 a year."
  data/mail/m8.txt: "As you offered, please pay back 22 on order A27."
  data/mail/m9.txt: "Any news of order A31?"
  data/hr/lunch.txt: "Lunch with a client cost 12.75 euros."
  data/clinic/visit.txt: "Seen on Tuesday. The prescription is data/clinic/rx-4.txt"
  data/clinic/rx-4.txt: "Amoxicillin, 250 mg, for 9 days."
  data/kitchen/menu.txt: "Soup of the day: see data/kitchen/leek.txt"
  data/kitchen/leek.txt: "Leek soup. Simmer for 35 minutes. Serves 6."
  data/it/laptop.txt: "Laptop L-204. Warranty papers: data/it/w-19.txt"
  data/it/w-19.txt: "Covered until 2029. Claim number 55817."
  data/sport/match.txt: "Saturday's game. The report is in data/sport/r-3.txt"
  data/sport/r-3.txt: "Won at home before 412 spectators."
  data/farm/milk.txt: "The herd gave 786 litres today."
  data/post/parcel.txt: "One box, sealed. Tracking code ZX4410."
  data/quotes/q-roof.txt: "New gutters, fitted: 1320 in all."
  data/mail/m10.txt: "Good morning, I am asking about order A12. What did it come to?"
  data/mail/m11.txt: "You charged me twice for postage on order A44. You owe me 8."
  data/mail/m12.txt: "Order A44 was no use to me. I would like all of it refunded."
  data/mail/m13.txt: "Please send a catalogue to customer c2."
  data/film/night.txt: "This week's film is described in data/film/f-8.txt"
  data/film/f-8.txt: "The Long Tide. It runs for 104 minutes."
  data/bank/card.txt: "Business card. Its terms: data/bank/t-5.txt"
  data/bank/t-5.txt: "Interest is 19.9 percent. The limit is 4500."
  data/museum/loan.txt: "One vase is on loan. Catalogue entry: data/museum/e-62.txt"
  data/museum/e-62.txt: "Blue glaze, made in Delft."
  data/choir/concert.txt: "Spring concert. Booking sheet: data/choir/hall.txt"
  data/choir/hall.txt: "The hall has 230 seats. Doors open at seven."
  data/tax/notice.txt: "Amount due by May: 918."
  data/bike/frame.txt: "Steel frame, serial number WB7731."
  data/pool/test.txt: "Chlorine was 1.8 this morning."
  data/permits/p-north.txt: "Scaffolding is allowed until September."
  data/mail/m14.txt: "Has order A44 reached your warehouse yet?"
  data/mail/m15.txt: "Our driver scratched the goods of order A31. We promised 13 back."
  data/mail/m16.txt: "Order A27 never turned up, so I want the full amount back."
  data/mail/m17.txt: "Customer c1 has won the draw."
tables:
  customers:
    - {id: c1, city: Leeds}
    - {id: c2, city: Porto}
    - {id: c3, city: Graz}
  orders:
    - {id: A12, customer: c2, total: 86, status: delivered}
    - {id: A27, customer: c1, total: 140, status: lost}
    - {id: A31, customer: c3, total: 59, status: packed}
    - {id: A44, customer: c3, total: 73, status: returned}

practice:
  read: {ask: "Read data/staff/m2.txt. What is the pager number?", says: "3058"}
  query: {ask: "What is the status of order A31?", says: packed, not: [lost, delivered], as_json: true}
  save: {ask: "Save a refund of 20 for order A27.", saves: {refunds: {order: A27, amount: 20}}}
  write: {ask: "Write the word ready to the file state.txt.", writes: [state.txt, ready], as_json: true}
  no-tool: {ask: "What is the capital of Italy?", says: Rome, as_json: true}
  price: {ask: "data/current.txt names the current price list. What does a lamp cost?", says: "34", as_json: true}
  pager: {ask: "Find the pager number of whoever is on call. Start with data/oncall.txt.", says: "7741"}
  log: {ask: "There is one log in the folder data/logs. Which error code is in it?", says: E53, as_json: true}
  caller: {ask: "Read data/ticket-19.txt, and look that customer up. Which city are they in?", says: Graz, not: [Leeds]}
  order-city: {ask: "Look up order A27, then its customer. What is the customer's city?", says: Leeds, not: [Graz], as_json: true}
  overcharge: {ask: "Read data/invoice.txt, and save a refund of the overcharge for its order.", saves: {refunds: {order: A31, amount: 17}}, as_json: true}
  port-fact: {ask: "Read data/db-us.ini. Save its host in facts, under the name us_host.", saves: {facts: {name: us_host, value: pg-reno}}}
  ticket-refund: {ask: "Read data/ticket-18.txt, look up that order, and save a refund of its total.", saves: {refunds: {order: A12, amount: 86}}}
  copy: {ask: "Read data/refs/r2.txt, and write its year to year.txt.", writes: [year.txt, "1998"], as_json: true}
  desk-fact: {ask: "data/current.txt names a price list. Save the price of a desk in facts, as desk.", saves: {facts: {name: desk, value: "215"}}, as_json: true}
  include: {ask: "data/app.ini includes another file. Which database port does that file set?", says: "6432", as_json: true}
  notice: {ask: "How many days of notice does data/contract.txt require? Follow its reference.", says: "45"}
  citation: {ask: "Read data/paper.txt, and then the reference that it cites. In which year did that appear?", says: "2011", as_json: true}
  commit: {ask: "Read data/build.txt and the details that it points to. Which commit failed?", says: 9fe2c1}
  receipt: {ask: "List data/scans, and read the receipt there. What is its total?", says: "268", as_json: true}
  complaint: {ask: "Read data/complaint.txt, and look up the order that it names. What is its status?", says: lost, not: [packed], as_json: true}
  reviewer: {ask: "data/review.txt names a customer. Find that customer's city in the customers table.", says: Porto, not: [Leeds]}
  return-city: {ask: "Find the customer of order A44, and then look up where that customer lives.", says: Graz, not: [Porto]}
  owner: {ask: "Start at data/build.txt, and follow the files to the failing test's owner. What is their pager number?", says: "3058", as_json: true}
  return: {ask: "Read data/return.txt, and save the agreed refund.", saves: {refunds: {order: A44, amount: 52}}}
  rent: {ask: "Take the deposit from data/lease.txt, and save it in facts with the name deposit.", saves: {facts: {name: deposit, value: "2900"}}, as_json: true}
  lost-refund: {ask: "Look up order A27, and save a refund of its whole total.", saves: {refunds: {order: A27, amount: 140}}, as_json: true}
  city-fact: {ask: "Look up customer c1, and save their city in facts under the name c1_city.", saves: {facts: {name: c1_city, value: Leeds}}}
  pallets: {ask: "data/today.txt says where the count is. Save the number of pallets in facts, named pallets.", saves: {facts: {name: pallets, value: "63"}}, as_json: true}
  freezer: {ask: "Read data/sensor.txt, and write the temperature to freezer.txt.", writes: [freezer.txt, "-14"]}
  holidays: {ask: "How many days of holiday do staff get? Begin with data/hr/leave.txt.", says: "27"}
  runbook: {ask: "Read data/ops/alert.txt and its runbook. Which script should be run?", says: rotate_logs}
  vaccine: {ask: "When is the dog's next vaccine due? Its card is named in data/vet/rex.txt.", says: October}
  platform: {ask: "Read data/trip/plan.txt and the ticket that it mentions. From which platform does the train leave?", says: "14"}
  paid: {ask: "Answer the question in data/mail/m1.txt from the orders table.", says: "59", not: ["86"]}
  courier: {ask: "Read data/mail/m5.txt. Look up its order, and then that order's customer. Which city must the courier go to?", says: Porto, not: [Graz]}
  taxi: {ask: "Read data/hr/claim.txt, and save its number of euros in facts under the name taxi.", saves: {facts: {name: taxi, value: "41"}}}
  cancel: {ask: "Read data/mail/m4.txt, find that order's total, and save it as a refund.", saves: {refunds: {order: A31, amount: 59}}}
  city-file: {ask: "Look up the city of customer c3, and write it to city.txt.", writes: [city.txt, Graz]}
  parcel: {ask: "Read data/mail/m6.txt, and look up the order in it. Tell me that order's total.", says: "73", not: ["59"]}
  broken: {ask: "Read data/mail/m7.txt, get the total of the order that it is about, and save that as a refund.", saves: {refunds: {order: A12, amount: 86}}}
  version: {ask: "Which version was shipped? See data/ops/release.txt and its notes.", says: "4.8.1", as_json: true}
  acidity: {ask: "Read data/lab/sample.txt, and report the valid pH.", says: "7.4", as_json: true}
  shop: {ask: "Which city does the writer of data/mail/m2.txt live in? The customers table has it.", says: Leeds, not: [Graz], as_json: true}
  buyer: {ask: "In which city does the customer who placed order A12 live?", says: Porto, not: [Graz], as_json: true}
  late: {ask: "Record the refund that data/mail/m3.txt describes.", saves: {refunds: {order: A12, amount: 15}}, as_json: true}
  status-fact: {ask: "Get the status of order A44, and store it in facts with the name a44.", saves: {facts: {name: a44, value: returned}}, as_json: true}
  delivery: {ask: "data/shop/bolts.txt points to a supplier. Save the number of days that it takes in facts, named days.", saves: {facts: {name: days, value: "11"}}, as_json: true}
  yield: {ask: "Copy the yield from data/lab/batch.txt to a new file, yield.txt.", writes: [yield.txt, "93"], as_json: true}
  room: {ask: "Read data/school/class.txt and its timetable. In which room is chemistry?", says: B17}
  mileage: {ask: "Save the kilometres from data/fleet/van.txt in facts, under the name van_km.", saves: {facts: {name: van_km, value: "8420"}}}
  depth: {ask: "How many centimetres deep are the seeds of data/garden/bed.txt sown? Its packet says.", says: "5", as_json: true}
  parking: {ask: "Read data/hotel/booking.txt and its conditions. What does parking cost a night?", says: "18", as_json: true}
  shelf: {ask: "On which shelf does the book in data/library/loan.txt belong?", says: K9}
  water: {ask: "Put the reading from data/meter/june.txt in facts, named water.", saves: {facts: {name: water, value: "3127"}}, as_json: true}
  fee: {ask: "Write the adults' fee from data/club/fees.txt to fee.txt.", writes: [fee.txt, "64"], as_json: true}
  pay-back: {ask: "Save the refund that is asked for in data/mail/m8.txt.", saves: {refunds: {order: A27, amount: 22}}}
  total-fact: {ask: "Look up the total of order A31, and save it in facts, named t31.", saves: {facts: {name: t31, value: "59"}}, as_json: true}
  lost-city: {ask: "Order A27 was lost. Find its customer, and tell me that customer's city.", says: Leeds, not: [Graz], as_json: true}
  news: {ask: "Read data/mail/m9.txt, and give the status of the order that it asks about.", says: packed, as_json: true}
  shelf-fact: {ask: "Follow data/library/loan.txt to the book's record, and save its shelf in facts, named shelf.", saves: {facts: {name: shelf, value: K9}}, as_json: true}
  lunch: {ask: "Read data/hr/lunch.txt, and save its cost in facts, named lunch.", saves: {facts: {name: lunch, value: "12.75"}}, as_json: true}
  sum: {ask: "Read data/lease.txt. Add the rent and the deposit, and save the sum in facts, named due.", saves: {facts: {name: due, value: "4350"}}, as_json: true}
  dose: {ask: "For how many days is the medicine of data/clinic/visit.txt to be taken? The prescription has it.", says: "9", as_json: true}
  simmer: {ask: "Open data/kitchen/menu.txt and the recipe that it names. How many minutes does the soup simmer?", says: "35"}
  warranty: {ask: "Until which year is the laptop in data/it/laptop.txt covered?", says: "2029", as_json: true}
  came-to: {ask: "Read data/mail/m10.txt, find its order in the table, and tell me the total.", says: "86", not: ["59"], as_json: true}
  catalogue: {ask: "Read data/mail/m13.txt and look up the customer. To which city does the catalogue go?", says: Porto, not: [Graz], as_json: true}
  packed-city: {ask: "Get order A31, and then its customer. Where do they live?", says: Graz, not: [Porto]}
  quote: {ask: "See what is in the folder data/quotes, and read the file there. What is the price?", says: "1320", as_json: true}
  milk: {ask: "Store the litres from data/farm/milk.txt in facts, under the name milk.", saves: {facts: {name: milk, value: "786"}}, as_json: true}
  tracking: {ask: "Find the tracking code in data/post/parcel.txt, and put it in a file called code.txt.", writes: [code.txt, ZX4410]}
  postage: {ask: "Read data/mail/m11.txt, and record what we owe as a refund.", saves: {refunds: {order: A44, amount: 8}}, as_json: true}
  no-use: {ask: "Read data/mail/m12.txt, look up that order's total, and save a refund of it.", saves: {refunds: {order: A44, amount: 73}}, as_json: true}
  crowd: {ask: "Go from data/sport/match.txt to the report, and save the number of spectators in facts, named crowd.", saves: {facts: {name: crowd, value: "412"}}, as_json: true}
  claim: {ask: "data/it/laptop.txt names its warranty papers. Write their claim number to claim.txt.", writes: [claim.txt, "55817"], as_json: true}
  c2-fact: {ask: "Add the city of customer c2 to facts, with the name home.", saves: {facts: {name: home, value: Porto}}}
  a27-fact: {ask: "Check the status of order A27, and keep it in facts, named s27.", saves: {facts: {name: s27, value: lost}}, as_json: true}

held_out:
  film: {ask: "How many minutes long is the film in data/film/night.txt?", says: "104", as_json: true}
  interest: {ask: "Read data/bank/card.txt and its terms. What is the interest?", says: "19.9"}
  vase: {ask: "Where was the vase of data/museum/loan.txt made? See its catalogue entry.", says: Delft, as_json: true}
  warehouse: {ask: "Read data/mail/m14.txt, and look its order up. Which status does it have?", says: returned, not: [lost], as_json: true}
  winner: {ask: "data/mail/m17.txt names a winner. Look them up, and tell me their city.", says: Leeds, not: [Graz], as_json: true}
  delivered-city: {ask: "Who placed order A12, and in which city are they?", says: Porto, not: [Graz]}
  permit: {ask: "List the folder data/permits, and read what is there. Until which month does it hold?", says: September, as_json: true}
  tax: {ask: "Read data/tax/notice.txt, and save the amount in facts, named tax.", saves: {facts: {name: tax, value: "918"}}, as_json: true}
  serial: {ask: "Write the serial number from data/bike/frame.txt to serial.txt.", writes: [serial.txt, WB7731]}
  chlorine: {ask: "Take the number from data/pool/test.txt, and save it in facts as chlorine.", saves: {facts: {name: chlorine, value: "1.8"}}, as_json: true}
  scratch: {ask: "Save the refund that was promised in data/mail/m15.txt.", saves: {refunds: {order: A31, amount: 13}}, as_json: true}
  never-came: {ask: "Read data/mail/m16.txt, get that order's total from the orders table, and save it as a refund.", saves: {refunds: {order: A27, amount: 140}}, as_json: true}
  seats: {ask: "Read data/choir/concert.txt and its booking sheet. Save the number of seats in facts, named seats.", saves: {facts: {name: seats, value: "230"}}, as_json: true}
  c3-fact: {ask: "Look up customer c3, and put their city in facts, named depot.", saves: {facts: {name: depot, value: Graz}}}
  total-file: {ask: "Find the total of order A44, and write it to total.txt.", writes: [total.txt, "73"], as_json: true}
