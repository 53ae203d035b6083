"""Small classes of English words that stand in for one another. Users add their own as word lists."""

WORD_CLASSES = {
    "month": "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec",
    "weekday": "monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs "
    "fri sat sun today tomorrow yesterday tonight",
    "meridiem": "am pm",
    "hour": "noon midday midnight",
    "ordinal": "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth th nd",
    "numeral": "one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty",
    "scale": "hundred thousand million billion trillion",
    "currency": "$ £ € ¥ ₹ usd eur gbp dollar dollars euro euros pounds yen cents",
    "honorific": "mr mrs ms miss dr prof professor sir dame lord lady rev president senator captain",
    "compass": "north south east west northeast northwest southeast southwest ne nw se sw",
    "organisation": "university univ college institute school department dept laboratory laboratories lab "
    "company co corporation corp inc ltd llc plc gmbh association society council committee agency bank",
    "venue": "room rm hall building bldg floor wing suite apartment apt unit auditorium theatre theater "
    "tower center centre library lounge",
    "thoroughfare": "street st avenue ave road rd boulevard blvd lane ln drive highway hwy court ct square",
    "determiner": "a an the this that these those each every some any",
    "preposition": "of in on at to for from by with into over under about after before between during "
    "through until near via as",
    "conjunction": "and or but nor & if when while because although however",
    "pronoun": "he she it we you they his her its our your their my him them us me who which what",
    "auxiliary": "is are was were be been being has have had will would shall should can could do does did",
}
