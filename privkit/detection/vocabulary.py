"""The words that name a field, in a header, a key, a form label or a sentence.

A phrase is written in lower case without spaces or accents, so that `firstName`, `FIRST_NAME` and
`First name` are one entry. A `?` marks a phrase that has other meanings, whose values must look
the part. `@es` confines a phrase to a language.
"""

from privkit.detection.lexicon import words

# Kinds of field that are not labels.
ROLE = "role"  # a person's part in the record: it holds a name or that person's number
NAME = "name"  # the word before it says whose
COORDINATE = "coordinate"
TIMESTAMP = "timestamp"
ROW_KEY = "row key"
FIGURE = "figure"  # a measure or a technical number

PHRASES = {
    "PERSON": """
        firstname lastname surname forename givenname familyname middlename fullname maidenname
        birthname legalname preferredname realname christianname nickname displayname fname lname
        mname namegiven namefamily namefirst namelast namemiddle namefull middleinitial initials?
        firstnames givennames surnames nextofkin cardholder accountholder policyholder nameoncard
        emergencycontact signed? signedby? signature? attn? apellido apellidos nombrecompleto
        nombreyapellidos prenom nomdefamille nomcomplet nomdenaissance vorname nachname familienname
        geburtsname sobrenome apelido nomecompleto cognome voornaam achternaam volledigenaam
        nazwisko imie efternamn fornamn etternavn fornavn adsoyad soyad hoten mothersmaiden
        acctholder
    """,
    NAME: "name names? nombre nom@fr nome naam nm namn navn",
    "USERNAME": """
        username uname screenname loginname logonname login? logon? nick handle? gamertag user?
        usr? uid? ruser logname samaccountname accountname? twitter? instagram? insta? ig? github?
        wechat? venmo? skype? telegram? discord? snapchat? tiktok? twitterhandle githubhandle
        linkedin? facebook? reddit? psn? wechatid psnid
        usuario? utilisateur? benutzername benutzer? gebruikersnaam utente? nomeutente
        nombredeusuario nomdutilisateur
    """,
    ROLE: """
        customer cust client patient pt member employee emp staff student pupil applicant candidate
        person people individual contact author owner sender recipient assignee reporter requester
        requestor caller buyer seller payer payee beneficiary subscriber insured claimant tenant
        landlord guest passenger traveler traveller visitor driver rider doctor physician nurse
        clinician surgeon attending therapist teacher manager mgr supervisor agent reviewer approver
        committer mother father parent spouse wife husband partner child guardian dependent witness
        defendant plaintiff victim suspect inmate officer attorney lawyer borrower donor holder
        participant speaker respondent interviewer resident voter taxpayer citizen worker player
        createdby updatedby modifiedby reportedby submittedby approvedby reviewedby referredby
        requestedby preparedby assignedto soldto billto shipto paciente cliente medico empleado
        titular remitidopor kunde kunden patienten mitarbeiter arzt medecin salarie paziente klant
        utente@pt funcionario dipendente medewerker
    """,
    "EMAIL_ADDRESS": """
        email emails emailaddress emailaddr mail? mailaddress correo correoelectronico courriel
        emailadresse emailadres emailid
    """,
    "PHONE_NUMBER": """
        phone phones telephone tel telno ph? mobile mob cell? cellphone cellular fax facsimile
        landline pager msisdn whatsapp contactnumber callbacknumber callerid ext? extension? hotline
        telefono tfno tlf telf movil celular telefone telemovel portable@fr telefon telefonnummer
        handy@de handynummer rufnummer mobil telefoon telefoonnummer mobiel cellulare
    """,
    "ADDRESS": """
        address? addr? addresses? street streetaddress streetname addressline homeaddress
        housenumber mailingaddress postaladdress billingaddress shippingaddress deliveryaddress
        residentialaddress residence? pobox direccion domicilio calle adresse rue anschrift strase
        strasse hausnummer endereco morada logradouro indirizzo adres straat huisnummer
    """,
    "POSTCODE": """
        zip zipcode postcode postalcode postal? plz postleitzahl codigopostal codepostal cep eircode
        cp@es cp@fr cp@pt cap@it codicepostale postnummer
    """,
    "LOCATION": """
        city town village suburb county borough municipality province country hometown birthplace
        placeofbirth neighborhood neighbourhood locality district? state? region? location? place?
        ciudad localidad provincia municipio pais ville pays@fr commune@fr stadt wohnort geburtsort
        ort@de land@de land@nl cidade bairro citta comune woonplaats geboorteplaats
        lugardenacimiento lieudenaissance luogodinascita
    """,
    COORDINATE: """
        latitude longitude lat? lon? lng? latlng latlon latlong coordinates? coords? gps?
        geolocation geo?
    """,
    "ORGANIZATION": """
        company employer organization organisation org? business? firm? school? university?
        hospital? institution? insurer empresa entreprise societe firma@de arbeitgeber azienda
        bedrijf werkgever
    """,
    "DATE_TIME": """
        dob dateofbirth birthdate birthday bday dos? dateofservice birth born birthyear
        yearofbirth yob birthdt dod dateofdeath deathdate died death? deceased admitted admission
        admit discharged discharge lastlogin lastseen hired hire? doj? married? divorced? diagnosed
        visit? appointment? anniversary date? dated? dt? fecha? nacimiento fechadenacimiento
        naissance datedenaissance geburtsdatum geburtstag geboren geb@de datum? nascimento
        datadenascimento nascita datadinascita geboortedatum lmp? edd? data@pt data@it expiry? exp?
        expiration? validthru? geburtsjahr fodselsdato fodelsedatum dataurodzenia dogumtarihi
    """,
    "AGE": "age aged ageyears ageinyears edad alter@de idade eta@it leeftijd",
    "IP_ADDRESS": "ip ipaddress ipaddr ipv remoteaddr",
    "MAC_ADDRESS": "macaddress macaddr mac? hwaddr bssid",
    "URL": "url? website homepage",
    "SECRET": """
        password passwords passwd pwd pw pass? passphrase passcode secret apikey apisecret
        apitoken accesskey accesskeyid secretkey secretaccesskey privatekey clientsecret
        accesstoken authtoken refreshtoken idtoken bearertoken sessiontoken sessionkey sessionid?
        token? key? credential? credentials? auth? authkey accountkey sharedaccesskey signingkey
        encryptionkey masterkey licensekey licencekey productkey appkey psk keydata passwordhash
        cookie? pgpassword jsessionid phpsessid sid? sig? pin pincode otp totp cvv cvc csc? cvn
        securitycode verificationcode accesscode onetimecode onetimepassword authcode recoverycode
        backupcode doorcode gatecode alarmcode logincode resetcode securityanswer seedphrase
        recoveryphrase mnemonic? seedwords recoverywords backupcodes recoverycodes creds? session?
        secretanswer memorableword contrasena clave? motdepasse mdp passwort kennwort senha
        palavrapasse wachtwoord
    """,
    "CREDIT_CARD": """
        creditcard debitcard card? cardnumber ccn cc? ccnumber ccnum ccno cardlast cardlastfour
        visa? mastercard amex pan? tarjeta? cartebancaire kreditkarte kartennummer
        kreditkartennummer cartao? cartadicredito
    """,
    "IBAN_CODE": "iban",
    "ABA_ROUTING_NUMBER": "routing? aba routingnumber",
    "BANK_ACCOUNT": """
        bank? bankdetails bankaccount accountlast acctlast accountnumber acctnumber acct? account?
        acc? ac? checking? savings? upi sortcode bsb ifsc swiftcode bic? swift? clabe bban giro?
        bankgiro transit? cuenta? numerodecuenta compte? numerodecompte rib@fr konto? kontonummer
        bankleitzahl blz conta? conto? rekening? rekeningnummer
    """,
    "CRYPTO": "walletaddress wallet? bitcoinaddress btcaddress ethaddress",
    "US_SSN": "ssn ssns socialsecurity socialsecuritynumber socsec ss? social?",
    "UK_NHS": "nhs",
    "UK_NINO": "nino@en nationalinsurance ninumber ni?@en",
    "CA_SIN": "socialinsurance sin?@en",
    "NATIONAL_ID": """
        nationalid nationalidentity nationalidentification identitycard idcard identitynumber
        governmentid stateid personalid personalnumber citizenid residentid alienregistration
        greencard residencepermit aadhaar aadhar nric hkid cnic nin pps ppsn bsn curp rut cpf
        rg@pt dni nie@es nif cedula nass nuss nss pesel cpr personnummer fodselsnummer hetu tckn
        oib jmbg egn cnp snils ahv insee nir? medicare medicaid codicefiscale burgerservicenummer
        securitesociale seguridadsocial sozialversicherungsnummer personalausweis ausweisnummer
        rijksregisternummer emiratesid mynumber? voterid cartevitale kimlik nik? nhi iqama qid
        civilid bvn ghanacard mykad cccd cmnd amka rodnecislo isikukood kennitala curp svnr uscis
        aliennumber ohip henkilotunnus rrn frn hicn mbi umid sss philhealth gsis pagibig nimc tnin
        uidai rvnr kvnr svnummer traveldocument dowod dowodu
    """,
    "PASSPORT": """
        passport pasaporte passeport reisepass passnummer reisepassnummer passaporte passaporto
        paspoort paspoortnummer
    """,
    "DRIVER_LICENSE": """
        driverslicense driverlicense drivinglicense driverslicence driverlicence drivinglicence dl?
        dln permisdeconduire fuhrerschein fuhrerscheinnummer patente@it rijbewijs cnh
        carnetdeconducir
    """,
    "TAX_ID": """
        taxid taxnumber taxpayerid taxidentification taxreference taxfilenumber tin? ein@en itin utr
        tfn vatnumber cnpj cuit cuil rfc@es cif@es steuernummer steuerid partitaiva numerofiscal
        siret abn acn uen gstin vatid ustidnr idnr piva trn? npwp ird? nip? ruc nit? afm
    """,
    "ID": """
        mrn medicalrecord healthrecord chart? record? hospitalnumber encounter? accession?
        specimen? episode? case? docket claim? policy? membership? insurance? plan? healthcard
        healthplan groupnumber barnumber prescription? rx? badge csn fin? grp? unitnumber?
        payroll? license? licence? permit? certificate? registration? reg? enrollment? enrolment?
        matriculation? matric? rollnumber loan? mortgage? contract? application? filenumber
        reference? ref? booking? reservation? confirmation? pnr recordlocator frequentflyer
        barcode? knowntraveler sevis loyalty? rewards? librarycard accountid subjectid userid
        deviceid advertisingid idfa serial? sn? imei imsi iccid vin plate licenseplate
        licenceplate numberplate npi dea lanr bsnr vrn referral? preauthorization? meter?
        identification? identifier? visanumber nhc cipa nocol colegiado historiaclinica episodio?
        expediente? poliza? matricula dossier? immatriculation matricule aktenzeichen kundennummer
        versichertennummer mitgliedsnummer personalnummer patientennummer vertragsnummer
        kennzeichen prontuario processo? tesserasanitaria targa pratica? klantnummer polisnummer
        patientnummer dossiernummer kenteken gaid aaid idfv fbid facebookid
    """,
    "ETHNICITY": "ethnicity race ethnicgroup ethnicorigin etnia raza caste",
    "NATIONALITY": """
        nationality citizenship nacionalidad nationalite staatsangehorigkeit nacionalidade
        nazionalita nationaliteit
    """,
    "RELIGION": "religion faith religiousaffiliation denomination? konfession religiao religione",
    "POLITICS": "politicalparty politicalaffiliation partyaffiliation politicalviews politics",
    "UNION_MEMBERSHIP": "union? tradeunion unionmember unionmembership",
    "HEALTH": """
        diagnosis diagnoses dx medicalcondition healthcondition medicalhistory medication
        medications allergy allergies disability symptoms illness disease bloodtype bloodgroup icd
        icdcode diagnostico diagnose diagnosi
    """,
    "GENDER_IDENTITY": "gender genderidentity sex pronouns sexo sexe geschlecht sesso geslacht",
    "SEXUALITY": "sexuality sexualorientation",
    "CRIMINAL_RECORD": "criminalrecord criminalhistory conviction convictions offence offense",
    TIMESTAMP: """
        timestamp ts time datetime create created createdat creation updated update modified
        lastmodified deleted inserted ingested loaded processed logged synced generated published
        opened closed resolved started finished completed expires built mtime ctime epoch
    """,
    ROW_KEY: """
        id uuid guid pk index idx row rowid order ticket invoice transaction txn request req trace
        span job task issue bug build commit event item product sku part batch lot tracking shipment
        po parentid childid workerid messagenumber run incident receipt pedido factura commande
        facture bestellung bestellnummer rechnung rechnungsnummer ordine fattura auftragsnummer
        artikelnummer versionsnummer sendungsnummer ordernummer factuurnummer ticketnummer
    """,
    FIGURE: """
        amount total subtotal sum price cost fee balance salary income revenue budget count
        counter quantity qty size length width height weight bytes offset limit max min mean
        average score rate ratio value? duration elapsed latency timeout population version ver v
        release rev revision firmware kernel port pid process error errno status exit line page
        pages pp seq sequence seed nonce checksum hash sha md crc inode block sector isbn issn doi
        ean upc gtin pmid cusip isin ndc snomed loinc cpt rxnorm rxcui baud arxiv cve rfc iso oid
        model useragent month day section article chapter clause flight room year
    """,
}

#: After a phrase, these say that the value is its number.
NUMBER_WORDS = words(
    "number numbers num no nos nr nbr n # id ids code ref reference numero nummer numer"
)

#: After a phrase, these change nothing.
TRAILERS = words("""
    value val text txt str string raw plain line home work office business primary secondary main
    personal private alt alternate other old new current previous optional required last four digits
    full at on utc local of list e en
""")

#: Before `name`, these make it a person's.
PERSONAL = words("""
    your my his her their our s the maiden married billing shipping profile print from to pat
""")

#: Before `address`, these make it no street address.
MACHINE_PARTS = words("""
    memory base start end virtual physical return bind listen server host remote local network
    broadcast hardware web contract load target source src dst dest destination bus device inet
    gateway proxy peer fault
""")

#: Before `pass`, these make it a password.
SYSTEMS = words("""
    db database mysql pg postgres mongo redis smtp mail email ftp ssh ldap proxy admin root user
    login auth api app wifi vpn key keystore store
""")

#: Before another word, these make the field a flag or a tally about it.
FLAGS = words("""
    is has have use uses show hide allow enable enabled require can should count total sum max min
    avg mean median pct
""")

#: Alone in a header, each of these is a part of a name.
NAME_PARTS = words("first middle last given")

#: Ordinary words that are common first names too.
ALSO_FIRST_NAMES = words("""
    amber art bill bob brook bud carol chase chuck clay cliff crystal daisy dawn dean destiny drew
    earl faith frank gene grace grant guy harry hazel heather holly hope hunter iris ivy jack jade
    joy lance lily mark mason max may miles nick olive pat pearl penny ray rich rob robin rod rose
    ruby sandy sue victor violet wade will
""")

#: Headers that tell nothing of their cells, whatever number follows them.
UNNAMED = words("""
    col column field fld unnamed var attr attribute custom customfield data info misc other extra
""")

CONNECTORS = words("of de del du des do da di della van")

#: Values that stand for no value.
BLANKS = words("""
    n/a na nan nat none null nil undefined unknown missing empty blank true false yes no tbd tba
    redacted withheld hidden masked removed anonymous unassigned required optional invalid pending
    notprovided notavailable notapplicable notset notgiven notspecified
""")
