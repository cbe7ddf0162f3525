"""Words that a name model takes for names, and what shows that they are not.

An entry is written in lower case, with `_` for a space.
"""

from typing import NamedTuple


class Namesakes(NamedTuple):
    """Things that share a word with people or places.

    odds: how much less likely than the model thinks such a word is a name, when it stands alone.
    before, after: the words next to it that rule a name out.
    may_own: whether the thing is also written with 's. Otherwise that shows a person.
    """

    entries: str
    odds: float
    before: str = ""
    after: str = ""
    may_own: bool = False


_EPONYMS = Namesakes(
    """
    addison apgar asperger babinski baker barrett bell bishop bowen braden broca burkitt
    chagas charcot colles coombs cushing down duchenne dupuytren ehlers-danlos epstein-barr
    ewing foley gilbert glasgow gleason graves guillain-barre hashimoto hodgkin holter homan homans
    huntington jackson-pratt kaposi kawasaki klinefelter lachman lewy lou_gehrig lyme marfan
    mcburney mcmurray meniere morse morton murphy paget parkinson phalen raynaud reye romberg
    sjogren stevens-johnson tinel tourette turner wegener wells wernicke whipple willebrand wilms
    wilson
    """,
    odds=1,
    may_own=True,
    after="""
    disease syndrome palsy sign lymphoma sarcoma thyroiditis cyst esophagus oesophagus phenomenon
    contracture catheter monitor reflex tumor tumour virus coma fracture neuroma dementia
    encephalopathy aphasia criteria scale drain granulomatosis
    """,
)
_DISEASES = Namesakes("alzheimer crohn", odds=0, after="disease", may_own=True)
_SOFTWARE = Namesakes(
    """
    adobe angular argo arn bash brew celery cordova cortana dell django fiddler gemini haskell helm
    java jekyll jenkins jest kafka lua mocha perl redmine scala selenium siri vim wayland
    """,
    odds=0.3,
    before="use uses using run runs running install installed installing upgrade upgraded restart",
    after="""
    build job pipeline pipelines server servers plugin plugins instance ci cluster node nodes topic
    broker version gem gems script scripts app api sdk runtime framework compiler config timeout
    """,
)
_SOFTWARE_WITH_A_COMMON_NAME = _SOFTWARE._replace(
    entries="""
    ada alexa athena aurora bert cairo cassandra claude cyrus hudson hugo jasmine julia karma pascal
    phoenix pip ruby swift travis watson
    """,
    odds=1,
)
_NEVER_NAMES = Namesakes(
    """
    hi hello thx pls tel fax mob cel ext attn mother father emoji emojis dob mrn ssn lgtm
    goroutine vcalendar vcard vevent

    apt apt-get awk chmod chown cmake cron crontab curl dbus debconf dnf docker dpkg elif
    esac ffmpeg gcc git gnupg gpg gradle grep gzip htop htpasswd ifconfig iptables jq kubectl
    kubelet ldap mkdir mvn netstat nginx nmap npm npx nslookup openssl pnpm psql pytest rsync
    scp sed sftp ssh sshd sudo systemctl systemd tcpdump terraform tmux umount unset useradd usermod
    vcpkg wget xargs yarn yum zsh

    acl api cdn cidr cli cors crm csrf csv dhcp dkim dmarc dns erp esmtp esmtps grpc
    http https iaas imap json jwt kpi mfa oauth oidc paas rbac saas saml sdk smtp sql ssl sso tls
    udp url uuid vlan vpc vpn webvtt xml yaml

    airtable ansible asana atlassian auth0 bitbucket cloudflare confluence datadog elasticsearch
    figma firebase fluentd github gitlab grafana heroku hubspot jira kibana kubernetes laravel
    logstash mailchimp mailgun mariadb mongodb mysql netlify netsuite okta pagerduty postgres
    postgresql prometheus rabbitmq redis salesforce sendgrid servicenow sharepoint shopify splunk
    sqlite tableau trello twilio vercel webex wordpress zapier zendesk

    bmp cabg cbc cmp copd ctab ekg eomi heent hpi icu nkda perrl perrla rrr wnl xray x-ray
    noncontributory

    abilify adderall advair advil aleve ambien amoxil aricept ativan augmentin bactrim benadryl
    celebrex celexa cialis cipro claritin coreg coumadin cozaar crestor cymbalta depakote dilantin
    dilaudid diovan effexor eliquis flagyl flexeril flomax flonase flovent fosamax glucophage haldol
    humalog humira imitrex januvia jardiance keflex keppra klonopin lamictal lanoxin lantus lasix
    levaquin lexapro lipitor lopressor lovenox lyrica medrol miralax mobic motrin mucinex naprosyn
    neurontin nexium norvasc novolog oxycontin ozempic paxil pepcid percocet phenergan plavix
    prevacid prilosec protonix prozac reglan risperdal ritalin rocephin seroquel singulair spiriva
    symbicort synthroid tamiflu tegretol topamax toprol toradol tylenol ultram valium valtrex
    ventolin viagra vicodin voltaren wegovy wellbutrin xanax xarelto zantac zetia zithromax zocor
    zofran zoloft zosyn zyprexa zyrtec
    """,
    odds=0,
)

NAMESAKES = (_EPONYMS, _DISEASES, _SOFTWARE, _SOFTWARE_WITH_A_COMMON_NAME, _NEVER_NAMES)
